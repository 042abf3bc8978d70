//! A test made ready to run. All that can be refused is refused here, before Chrome starts.

use crate::{
    file::{Block, Entry, Flaw, TestFile},
    masking::Masking,
    options::{Settings, page_address},
    placeholders::{Placeholders, Profile, fill_secrets, secrets_in},
    protocol::{BlockType, RunnerError},
    rebase::{Rebase, moved},
    secrets::Secrets,
};
use kit_browser::Emulation;
use kit_common::json;
use std::path::{Path, PathBuf};
use url::Url;

pub struct Plan {
    pub name: String,
    /// Empty for a test from a server.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub placeholders: Placeholders,
    pub emulation: Emulation,
}

impl Plan {
    pub fn title(&self) -> String {
        format!("{} at {}", self.name, self.placeholders.base_url)
    }

    /// `deployment` takes the place of the origin that the test was recorded on.
    pub fn load(
        path: &Path,
        deployment: Option<&Url>,
        settings: &Settings,
        masking: &Masking,
    ) -> Result<Self, RunnerError> {
        let file = TestFile::read(path).map_err(RunnerError::InvalidTestFile)?;
        Self::of(file, path, Secrets::of_test(path, masking), deployment, settings)
    }

    pub fn of(
        file: TestFile,
        path: &Path,
        mut secrets: Secrets,
        deployment: Option<&Url>,
        settings: &Settings,
    ) -> Result<Self, RunnerError> {
        let (name, TestFile { header, mut blocks }) = (file.name(path), file);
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
        if let Some(rebase) = deployment.and_then(|to| Rebase::new(&recorded, to)) {
            blocks.iter_mut().for_each(|block| rebase_block(block, &rebase));
        }

        let mut start_url = deployment.map_or(recorded.clone(), |to| moved(&recorded, to));
        let is_secret = header.get("base_url").is_some_and(|(url, _)| secrets_in(url).next().is_some());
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
            placeholders: Placeholders::new(start_url, secrets),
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
                Entry::Saved(saved) => {
                    saved.clone().prepare(&self.placeholders, any_profile.as_ref()).err().map(|it| it.detail)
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

fn rebase_block(block: &mut Block, rebase: &Rebase) {
    for (_, entry) in &mut block.entries {
        if let Entry::Saved(saved) = entry {
            json::edit_strings(&mut saved.args, &mut |text| rebase.apply(text));
            saved.secret_origin.iter_mut().for_each(|origin| rebase.apply(origin));
        }
    }
}
