//! The other tests whose steps a test uses. Each keeps its own evidence, secrets and origin.

use crate::{
    options::page_address,
    secrets::{Placeholders, Rebase, fill_secrets},
    verdict::Casebook,
};
use kit_testfile::{Block, BlockType, DRAFT, Entry, Flaw, StoredAction, TestFile, beside};
use parking_lot::Mutex;
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

const DEEPEST_USE: usize = 10;

/// What one file uses. Each is read when it is first asked for.
#[derive(Default)]
pub struct Library {
    /// The real paths of the files that led here, ending with this one's. Empty for a test from a server.
    users: Vec<PathBuf>,
    loaded: Mutex<HashMap<PathBuf, Arc<UsedTest>>>,
}

pub struct UsedTest {
    pub path: PathBuf,
    /// Each with its line.
    pub actions: Vec<(usize, StoredAction)>,
    pub placeholders: Placeholders,
    pub casebook: Casebook,
    pub library: Library,
}

impl Library {
    /// The test itself need not have been written yet.
    pub fn of(test: &Path) -> Self {
        Self { users: vec![test.canonicalize().unwrap_or_else(|_| test.into())], ..Self::default() }
    }

    pub fn open(&self, file: &str, user: &Placeholders, rebase: Option<&Rebase>) -> Result<Arc<UsedTest>, String> {
        let path = beside(self.users.last().ok_or("only a test file can use another")?, file);
        let path = path
            .canonicalize()
            .map_err(|_| format!("there is no {}; give a path from the test's folder", path.display()))?;
        if let Some(first) = self.users.iter().position(|it| *it == path) {
            let names: Vec<_> =
                self.users[first..].iter().chain([&path]).filter_map(|it| it.file_name()?.to_str()).collect();
            return Err(format!("the files use each other in a cycle: {}", names.join(" uses ")));
        } else if self.users.len() > DEEPEST_USE {
            return Err(format!("files may use one another {DEEPEST_USE} deep"));
        }
        let mut loaded = self.loaded.lock();
        if let Some(used) = loaded.get(&path) {
            return Ok(used.clone());
        }
        let used = self.read(TestFile::read(&path)?, &path, user, rebase).map_err(|flaw| flaw.in_file(&path))?;
        Ok(loaded.entry(path).or_insert(used.into()).clone())
    }

    fn read(
        &self,
        file: TestFile,
        path: &Path,
        user: &Placeholders,
        rebase: Option<&Rebase>,
    ) -> Result<UsedTest, Flaw> {
        if let Some((why, line)) = file.header.get(DRAFT) {
            return Err(Flaw::at(*line, format!("this is a draft, since {why}")));
        }
        let mut secrets = user.secrets.lock().of_other(path);
        let base_url = match file.header.get("base_url") {
            Some((url, line)) => {
                let mut url = fill_secrets(url, &mut secrets);
                rebase.inspect(|rebase| rebase.apply(&mut url));
                page_address(&url).map_err(|why| Flaw::at(*line, format!("`base_url` {why}")))?
            }
            None => user.base_url.clone(),
        };
        secrets.mask_credentials(&base_url);
        Ok(UsedTest {
            path: path.into(),
            actions: actions_of(file.blocks)?,
            placeholders: Placeholders { variables: user.variables.clone(), ..Placeholders::new(base_url, secrets) },
            casebook: Casebook::read(file.evidence)?,
            library: Self { users: self.users.iter().cloned().chain([path.into()]).collect(), ..Self::default() },
        })
    }

    /// All that has been read so far, at every depth.
    pub fn all(&self) -> Vec<Arc<UsedTest>> {
        let loaded = self.loaded.lock();
        loaded.values().flat_map(|used| used.library.all().into_iter().chain([used.clone()])).collect()
    }
}

fn actions_of(blocks: Vec<Block>) -> Result<Vec<(usize, StoredAction)>, Flaw> {
    const UNFIT: &str = "a file that is used may hold only plain steps in one window, with no pause and no `always` \
        block. Move this to the test that uses it";
    let (window, mut actions) = (blocks.first().map(|block| block.window), Vec::new());
    for block in blocks {
        let is_plain = block.kind == BlockType::Frontend && Some(block.window) == window && !block.always_runs;
        for (line, entry) in block.entries {
            match entry {
                Entry::Saved(action) if is_plain => actions.push((line, action)),
                _ => return Err(Flaw::at(line, UNFIT)),
            }
        }
    }
    if actions.is_empty() { Err(Flaw::at(1, "the test has no steps")) } else { Ok(actions) }
}
