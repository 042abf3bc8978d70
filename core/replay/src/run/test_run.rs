//! The state of one test while it runs: its windows, their accounts, and its heals.

use super::{
    plan::Plan,
    server::Server,
    signed_in::{SignIns, SignedIn},
};
use crate::{
    live::{Entry, Parent},
    options::Settings,
    protocol::{Console, RunnerError},
    secrets::Profile,
    session::{Album, Context, Mode, Position, Session},
    verdict::Observation,
};
use futures::future::BoxFuture;
use kit_browser::{Class, Environment, Failure, Pool};
use kit_testfile::Block;
use parking_lot::Mutex;
use serde_json::json;
use std::{collections::HashMap, path::Path, sync::Arc};

/// What the tests of one run share.
pub struct Stage {
    pub pool: Arc<Pool>,
    pub settings: Arc<Settings>,
    pub console: Console,
    pub parent: Arc<dyn Parent>,
    /// Whether passing tests are to be brought up to date.
    pub(crate) updates: bool,
    pub(super) sign_ins: SignIns,
}

impl Stage {
    /// Resolves once Chrome has answered, unless a signal comes first.
    pub async fn start(settings: Settings, console: &Console, parent: Arc<dyn Parent>) -> Result<Self, RunnerError> {
        Self::start_on(Pool::new(settings.headless).into(), settings, console, parent).await
    }

    pub(super) async fn start_on(
        pool: Arc<Pool>,
        settings: Settings,
        console: &Console,
        parent: Arc<dyn Parent>,
    ) -> Result<Self, RunnerError> {
        settings.staging.mask(&console.masking);
        console.interrupt.run_until_cancelled(pool.start()).await.transpose()?;
        Ok(Self {
            pool,
            settings: settings.into(),
            console: console.clone(),
            parent,
            updates: false,
            sign_ins: SignIns::default(),
        })
    }
}

pub type Probe<'a> = &'a (dyn Fn(Session) -> BoxFuture<'a, ()> + Sync);

pub struct TestRun<'a> {
    pub(super) plan: &'a Plan,
    pub(super) stage: &'a Stage,
    pub(super) server: Option<&'a dyn Server>,
    pub(super) context: Arc<Context>,
    /// Blocks before this one are left out.
    pub first_block: Option<usize>,
    /// Is called before each saved action.
    pub(crate) probe: Option<Probe<'a>>,
    pub(crate) progress: Mutex<Progress>,
}

#[derive(Default)]
pub struct Progress {
    pub sessions: HashMap<u32, Session>,
    /// The account that each window last used.
    pub profiles: HashMap<u32, Profile>,
    /// Blocks after this one are skipped.
    pub last_block: Option<usize>,
    pub heal_count: u32,
    /// With `--update`: what each saved action met, by its window.
    pub observed: HashMap<u32, Vec<(Position, Observation)>>,
    /// The steps that a model took in place of an action.
    pub repairs: Vec<(Position, Vec<Entry>)>,
    /// What its windows start with.
    pub signed_in: Option<Arc<SignedIn>>,
    /// For a test that signs in for others: the address at which each action began.
    pub trail: Option<Vec<(Position, String)>>,
}

impl<'a> TestRun<'a> {
    /// `file` names the test in a suite.
    pub fn new(plan: &'a Plan, stage: &'a Stage, server: Option<&'a dyn Server>, file: Option<String>) -> Self {
        let context = Context {
            console: stage.console.for_test(),
            answerer: stage.parent.clone(),
            settings: stage.settings.clone(),
            placeholders: plan.placeholders.clone(),
            folder: plan.path.parent().unwrap_or(Path::new("")).into(),
            file,
            mode: if stage.updates { Mode::Update } else { Mode::Replay },
            casebook: plan.casebook.clone(),
            rebase: plan.rebase.clone(),
            library: plan.library.clone(),
            sign_in_origins: if server.is_some() { stage.settings.allowed_origins.clone() } else { Vec::new() },
            album: Album::default(),
            is_retry: false.into(),
        };
        Self {
            plan,
            stage,
            server,
            context: context.into(),
            first_block: None,
            probe: None,
            progress: Mutex::default(),
        }
    }

    /// A block that names no account goes on with its window's.
    pub(super) async fn profile_for(&self, block: &Block) -> Result<Option<Profile>, Failure> {
        if let Some((server, account)) = self.server.zip(block.account.as_ref()) {
            let profile = server.profile_for(account).await?;
            self.progress.lock().profiles.insert(block.window, profile);
        }
        Ok(self.progress.lock().profiles.get(&block.window).cloned())
    }

    pub(super) fn opened_session(&self, block: &Block) -> Option<Session> {
        self.progress.lock().sessions.get(&block.window).cloned()
    }

    /// A window opens the base address before its first block, and keeps its page from then on.
    pub(super) async fn session(&self, block: &Block, position: Position) -> Result<Session, Failure> {
        let profile = self.progress.lock().profiles.get(&block.window).cloned();
        let mut session = match self.opened_session(block) {
            Some(session) => session,
            None => self.context.console.unless_interrupted(self.open(block, position, profile.as_ref())).await?,
        };
        (session.profile, session.position) = (profile, position);
        if let Some(trail) = &mut self.progress.lock().trail {
            trail.extend(session.window.url().map(|address| (position, address)));
        }
        Ok(session)
    }

    async fn open(&self, block: &Block, position: Position, profile: Option<&Profile>) -> Result<Session, Failure> {
        let (settings, placeholders) = (&self.stage.settings, &self.plan.placeholders);
        let saved = self.server.zip(profile).and_then(|(server, profile)| server.saved_state(profile));
        let signed_in = self.progress.lock().signed_in.clone();
        let signs_in = signed_in.is_some() || self.progress.lock().trail.is_some();
        let environment = Environment {
            storage: signed_in.as_ref().map(|it| &it.state).or(settings.storage.as_ref()).or(saved.as_ref()),
            emulation: &self.plan.emulation,
            proxy: settings.proxy.as_deref().or(settings.staging.proxy.as_deref()),
            access: &settings.staging.access,
            home: &self.plan.home,
            is_for_stranger: settings.proxy.is_some() && settings.tape.is_none(),
            watches_traffic: self.context.observes()
                || settings.is_guarded
                || signs_in
                || self.context.traces()
                || !self.plan.casebook.is_empty(),
            follows_timers: self.context.observes() || self.plan.casebook.has_timers,
            follows_listeners: settings.is_guarded,
            may_be_fast: self.plan.may_be_fast(settings),
            may_paste: self.plan.may_paste(settings),
            tape: settings.tape.as_ref(),
        };
        let session = Session::new(self.stage.pool.lend(&environment).await?, self.context.clone());
        self.progress.lock().sessions.insert(block.window, session.clone());

        let mut entry = json!(block.entry_url.as_ref().filter(|_| self.first_block == Some(position.block)));
        placeholders.fill(&mut entry, profile, str::to_owned)?;
        let start = &placeholders.start_url;
        let address = entry.as_str().map_or_else(|| Ok(start.clone()), |entry| start.join(entry));
        let address =
            address.map_err(|why| Class::InvalidCommand.because(format!("`entry_url` is not an address: {why}")))?;
        session.open(address.as_str()).await?;
        session.window.ensure_status(self.plan.status)?;
        Ok(session)
    }

    /// For a browser that goes on to other tests. A page that hangs ends here.
    pub(super) fn close_windows(&self) {
        self.progress.lock().sessions.drain().for_each(|(_, session)| self.stage.pool.take_back(&session.window));
    }
}
