//! A test made ready to run. All that can be refused is refused here, before Chrome starts.

use super::rebase::{Rebase, moved};
use crate::{
    options::{Settings, page_address},
    primitives::CATALOG,
    protocol::RunnerError,
    secrets::{Masking, Placeholders, Profile, Secrets, fill_secrets},
};
use kit_browser::Emulation;
use kit_testfile::{Block, BlockType, Entry, Flaw, SavedAction, TestFile, placeholder};
use kit_util::json;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};
use url::Url;

pub struct Plan {
    pub name: String,
    /// Empty for a test from a server.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub placeholders: Arc<Placeholders>,
    pub emulation: Emulation,
    rebase: Option<Rebase>,
}

impl Plan {
    /// For blocks that come from a server, and so have no file.
    pub fn of_blocks(name: String, blocks: Vec<Block>, placeholders: Placeholders, settings: &Settings) -> Self {
        let emulation = settings.emulation_over(Emulation::default());
        Self { name, path: PathBuf::new(), blocks, placeholders: placeholders.into(), emulation, rebase: None }
    }

    /// The action that an entry holds, moved to this run's deployment.
    pub(super) fn action(&self, entry: &Entry) -> Option<SavedAction> {
        let Entry::Saved(stored) = entry else { return None };
        let mut action = stored.read();
        if let Some(rebase) = &self.rebase {
            json::edit_strings(&mut action.args, &mut |text| rebase.apply(text));
            action.secret_origin.iter_mut().for_each(|origin| rebase.apply(origin));
        }
        Some(action)
    }

    pub fn title(&self) -> String {
        format!("{} at {}", self.name, self.placeholders.base_url)
    }

    /// `deployment` takes the place of the origin that the test was recorded on.
    pub(super) fn load(
        path: &Path,
        deployment: Option<&Url>,
        settings: &Settings,
        masking: &Masking,
    ) -> Result<Self, RunnerError> {
        let file = TestFile::read(path).map_err(RunnerError::InvalidTestFile)?;
        Self::of(file, path, Secrets::new(masking).with_file_of(path), deployment, settings)
    }

    pub(super) fn of(
        file: TestFile,
        path: &Path,
        mut secrets: Secrets,
        deployment: Option<&Url>,
        settings: &Settings,
    ) -> Result<Self, RunnerError> {
        let (name, TestFile { header, blocks }) = (file.name(path), file);
        let invalid = |flaw: Flaw| RunnerError::InvalidTestFile(flaw.in_file(path));
        let recorded = match (header.get("base_url"), deployment) {
            (Some((url, line)), _) => {
                let url = fill_secrets(url, &mut secrets);
                page_address(&url).map_err(|why| invalid(Flaw::at(*line, format!("`base_url` {why}"))))?
            }
            (None, Some(deployment)) => deployment.clone(),
            (None, None) => return Err(invalid(Flaw::at(1, "the header has no `base_url`"))),
        };
        let mut emulation = Emulation::default();
        for (key, (text, line)) in Emulation::KEYS.iter().filter_map(|key| Some((key, header.get(*key)?))) {
            emulation.set(key, text).map_err(|wanted| invalid(Flaw::at(*line, format!("`{key}` must be {wanted}"))))?;
        }
        let mut start_url = deployment.map_or(recorded.clone(), |to| moved(&recorded, to));
        let is_secret = header.get("base_url").is_some_and(|(url, _)| placeholder::has_secret(url));
        if is_secret && start_url.password().is_none() {
            // A secret follows its test to another deployment. A password that is spelt out does not.
            let _ = start_url.set_username(recorded.username()).and(start_url.set_password(recorded.password()));
        }
        secrets.mask_credentials(&recorded);
        if settings.proxy.is_none() {
            secrets.mask_credentials(&start_url);
        }
        let plan = Self {
            name,
            path: path.into(),
            blocks,
            placeholders: Placeholders::new(start_url, secrets).into(),
            rebase: deployment.and_then(|to| Rebase::new(&recorded, to)),
            emulation: settings.emulation_over(emulation),
        };
        plan.check(false).map_err(invalid)?;
        plan.placeholders.secrets.lock().ensure_found().map_err(RunnerError::MissingSecret)?;
        Ok(plan)
    }

    /// Prepares every action once, for its faults alone.
    pub fn check(&self, has_server: bool) -> Result<(), Flaw> {
        let any_profile = has_server.then(|| Profile {
            id: "1".into(),
            email: "1".into(),
            role: None,
            password: "1".into(),
            display: "1".into(),
        });
        let runnable = self.blocks.iter().filter(|block| has_server || block.kind == BlockType::Frontend);
        for (line, entry) in runnable.flat_map(|block| &block.entries) {
            let problem = match entry {
                Entry::Saved(_) => {
                    let prepare = |action| CATALOG.prepare(action, &self.placeholders, any_profile.as_ref());
                    self.action(entry).map(prepare).and_then(Result::err).map(|failure| failure.detail)
                }
                Entry::Component(_) if !has_server => Some("a component needs a server; give a `primitive`".into()),
                Entry::Component(_) | Entry::Pause { .. } => None,
            };
            if let Some(problem) = problem {
                return Err(Flaw::at(*line, problem));
            }
        }
        Ok(())
    }
}
