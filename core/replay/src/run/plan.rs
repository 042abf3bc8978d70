//! A test made ready to run. All that can be refused is refused here, before Chrome starts.

use crate::{
    library::Library,
    options::{Settings, page_address},
    primitives::{CATALOG, Reading},
    protocol::RunnerError,
    secrets::{Masking, Placeholders, Profile, Rebase, Secrets, Variables, fill_secrets, moved},
    verdict::Casebook,
};
use kit_browser::{Emulation, origin_of};
use kit_testfile::{Block, BlockType, DRAFT, Entry, Flaw, TestFile, beside, placeholder};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};
use url::Url;

const STEP_MS: u64 = 30;

pub struct Plan {
    pub name: String,
    /// Empty for a test from a server.
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    pub placeholders: Arc<Placeholders>,
    pub emulation: Emulation,
    pub(crate) rebase: Option<Rebase>,
    pub(crate) casebook: Arc<Casebook>,
    pub(crate) library: Arc<Library>,
    /// The test that signs in before this one.
    pub(crate) sign_in: Option<Box<Plan>>,
    /// The origin that gets `--header` and `--http-credentials`. A sign-in has that of the test which it serves.
    pub(crate) home: String,
    /// Of the first page, where that is an error.
    pub(crate) status: Option<u16>,
    inputs: Inputs,
    /// Of the file as it was read.
    pub(crate) digest: u64,
}

/// The kinds of input that bear on which browser a test may have.
#[derive(Clone, Copy, Default)]
pub struct Inputs {
    wheel: bool,
    paste: bool,
}

impl Inputs {
    /// For steps that are not known beforehand.
    const UNKNOWN: Self = Self { wheel: true, paste: true };
}

fn recorded_origin(file: &TestFile) -> Option<String> {
    file.header.get("base_url").and_then(|(url, _)| page_address(url).ok()).as_ref().map(origin_of)
}

impl Plan {
    /// For blocks that come from a server, and so have no file.
    pub fn of_blocks(name: String, blocks: Vec<Block>, placeholders: Placeholders, settings: &Settings) -> Self {
        let emulation = settings.emulation_over(Emulation::default());
        Self {
            name,
            library: Arc::default(),
            sign_in: None,
            home: placeholders.base_origin(),
            path: PathBuf::new(),
            blocks,
            placeholders: placeholders.into(),
            emulation,
            rebase: None,
            casebook: Arc::default(),
            status: None,
            inputs: Inputs::UNKNOWN,
            digest: 0,
        }
    }

    pub fn title(&self) -> String {
        format!("{} at {}", self.name, self.placeholders.base_url)
    }

    /// `deployment` takes the place of the origin that the test was recorded on.
    pub(crate) fn load(
        path: &Path,
        deployment: Option<&Url>,
        settings: &Settings,
        masking: &Masking,
    ) -> Result<Self, RunnerError> {
        let file = TestFile::read(path).map_err(RunnerError::InvalidTestFile)?;
        Self::of(file, path, Secrets::new(masking).with_file_of(path), deployment, settings)
    }

    pub(crate) fn of(
        file: TestFile,
        path: &Path,
        secrets: Secrets,
        deployment: Option<&Url>,
        settings: &Settings,
    ) -> Result<Self, RunnerError> {
        let (session, origin) = (file.session().cloned(), recorded_origin(&file));
        let mut plan = Self::alone(file, path, secrets, deployment, settings, Arc::default())?;
        if let Some((name, line)) = session {
            let in_header =
                |why| RunnerError::InvalidTestFile(Flaw::at(line, format!("`session`: {why}")).in_file(path));
            let sign_in = beside(path, name);
            let file = TestFile::read(&sign_in).map_err(in_header)?;
            // A separate sign-in site stays where it is.
            let deployment = deployment.filter(|_| recorded_origin(&file).is_none_or(|own| Some(own) == origin));
            plan.sign_in = Some(Self::of_sign_in(file, &sign_in, &plan.placeholders, deployment, settings)?.into());
        }
        Ok(plan)
    }

    /// `user` is of the test that it signs in for.
    pub(crate) fn of_sign_in(
        file: TestFile,
        path: &Path,
        user: &Placeholders,
        deployment: Option<&Url>,
        settings: &Settings,
    ) -> Result<Self, RunnerError> {
        if let Some((_, line)) = file.session() {
            let flaw = Flaw::at(*line, "a test that signs in cannot have a `session` itself; give it a `use` step");
            return Err(RunnerError::InvalidTestFile(flaw.in_file(path)));
        }
        let secrets = user.secrets.lock().of_other(path);
        let plan = Self::alone(file, path, secrets, deployment, settings, Arc::default())?;
        Ok(Self { home: user.base_origin(), ..plan })
    }

    /// Without its session.
    pub(crate) fn alone(
        file: TestFile,
        path: &Path,
        mut secrets: Secrets,
        deployment: Option<&Url>,
        settings: &Settings,
        variables: Arc<Variables>,
    ) -> Result<Self, RunnerError> {
        let (name, TestFile { header, blocks, evidence, digest }) = (file.name(path), file);
        let invalid = |flaw: Flaw| RunnerError::InvalidTestFile(flaw.in_file(path));
        if let Some((why, line)) = header.get(DRAFT) {
            return Err(invalid(Flaw::at(
                *line,
                format!("this is a draft, since {why}. Record it again, or mend it and remove this line"),
            )));
        }
        let read_status = |(text, line): &(String, usize)| {
            text.parse().map_err(|_| invalid(Flaw::at(*line, "`status` must be an HTTP status")))
        };
        // A word there is a person's own note, such as `status: reviewed`.
        let status = header.get("status").filter(|(text, _)| text.starts_with(|c: char| c.is_ascii_digit()));
        let status = status.map(read_status).transpose()?;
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
        if blocks.iter().all(|block| block.entries.is_empty() && block.kind == BlockType::Frontend) {
            return Err(invalid(Flaw::at(1, "the test has no steps, so it could never fail")));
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
        let mut plan = Self {
            name,
            library: Library::of(path).into(),
            sign_in: None,
            home: origin_of(&start_url),
            path: path.into(),
            blocks,
            placeholders: Placeholders { variables, ..Placeholders::new(start_url, secrets) }.into(),
            rebase: deployment.and_then(|to| Rebase::new(&recorded, to)),
            emulation: settings.emulation_over(emulation),
            casebook: Casebook::read(evidence).map_err(invalid)?.into(),
            status,
            inputs: Inputs::UNKNOWN,
            digest,
        };
        plan.inputs = plan.check(false).map_err(invalid)?;
        plan.placeholders.secrets.lock().ensure_found().map_err(RunnerError::MissingSecret)?;
        if let Some(casebook) = Arc::get_mut(&mut plan.casebook) {
            plan.library.all().iter().for_each(|used| casebook.learn_from(&used.casebook));
        }
        Ok(plan)
    }

    /// Prepares every action once, for its faults.
    pub fn check(&self, has_server: bool) -> Result<Inputs, Flaw> {
        let any_profile = has_server.then(|| Profile {
            id: "1".into(),
            email: "1".into(),
            role: None,
            password: "1".into(),
            display: "1".into(),
        });
        let (placeholders, rebase) = (&*self.placeholders, self.rebase.as_ref());
        let reading = Reading {
            placeholders,
            profile: any_profile.as_ref(),
            casebook: &self.casebook,
            rebase,
            library: &self.library,
        };
        let runnable = self.blocks.iter().filter(|block| has_server || block.kind == BlockType::Frontend);
        let mut inputs = Inputs::default();
        for (line, entry) in runnable.flat_map(|block| &block.entries) {
            match entry {
                Entry::Saved(stored) => {
                    let action = CATALOG.prepare(stored.read(), &reading).map_err(|it| Flaw::at(*line, it.detail))?;
                    inputs.wheel |= action.may(|it| it.turns_wheel);
                    inputs.paste |= action.may(|it| it.pastes);
                }
                Entry::Component(_) if !has_server => {
                    return Err(Flaw::at(*line, "a component needs a server; give a `primitive`"));
                }
                Entry::Component(_) | Entry::Pause { .. } => inputs = Inputs::UNKNOWN,
            }
        }
        Ok(inputs)
    }

    /// A model may scroll in a repair.
    pub(crate) fn may_be_fast(&self, settings: &Settings) -> bool {
        !self.inputs.wheel && !settings.is_guarded
    }

    pub(crate) fn may_paste(&self, settings: &Settings) -> bool {
        self.inputs.paste || settings.is_guarded
    }

    /// A rough figure, by which a suite starts its longest tests first.
    pub(crate) fn expected_ms(&self) -> u64 {
        let used = self.library.all().iter().map(|used| used.actions.len()).sum::<usize>();
        let steps = used + self.blocks.iter().map(|block| block.entries.len()).sum::<usize>();
        steps as u64 * STEP_MS + self.casebook.waits_ms
    }

    /// Its own file, and those whose steps it runs.
    pub(crate) fn files(&self) -> Vec<PathBuf> {
        let used = self.library.all().into_iter().map(|used| used.path.clone());
        used.chain([self.path.clone()]).chain(self.sign_in.iter().flat_map(|plan| plan.files())).collect()
    }
}
