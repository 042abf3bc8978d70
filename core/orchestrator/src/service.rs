//! One process's part in a cluster: what its routes, its workers and its supervisor share.

use crate::{
    Options,
    metrics::Metrics,
    monitoring::Monitoring,
    queue::JobKey,
    state::{Creation, NewRun, State},
    types::Regions,
};
use kit_checks::{
    RunnerError, Runners, default_concurrency,
    http::{Access, local_token},
};
use kit_sql::SharedProbe;
use parking_lot::Mutex;
use serde::Serialize;
use std::{collections::HashMap, num::NonZeroU32, sync::Arc, time::Duration};
use tokio::sync::{Notify, OnceCell, Semaphore};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};
use ts_rs::TS;

const RUNS_KEPT_IN_MEMORY: i64 = 1000;
const DEFAULT_MAX_LOCAL_JOBS: usize = 32;
/// Anyone may ask for the health, and each probe is a write.
const PROBE_SPACING: Duration = Duration::from_millis(250);

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "OrchestratorNotice")]
pub enum Notice {
    /// Whether there are unfinished jobs, for which the process should stay alive.
    Busy(bool),
    Warning(String),
}

pub(crate) struct ActiveJob {
    /// Set once the job is claimed, from when a final state in the store means that it should stop.
    pub abort: Option<CancellationToken>,
    pub ended: CancellationToken,
}

/// `submissions` tells the supervisor that what it has just read may be out of date.
#[derive(Default)]
pub(crate) struct Activity {
    pub is_busy: bool,
    pub submissions: u64,
}

pub struct Orchestrator {
    store: String,
    owns_folder: bool,
    state: OnceCell<State>,
    pub(crate) store_probe: SharedProbe<bool>,
    pub(crate) regions: Option<Regions>,
    runner_token: Option<String>,
    pub(crate) retention_days: Option<f64>,
    pub monitoring: Monitoring,
    pub(crate) job_ended: Notify,
    pub(crate) reviewed: Notify,
    pub(crate) has_probes: bool,
    pub(crate) access: Access,
    pub(crate) runners: Arc<dyn Runners>,
    pub(crate) tell: Box<dyn Fn(Notice) + Send + Sync>,
    pub(crate) metrics: Metrics,
    pub(crate) max_local_jobs: usize,
    pub(crate) max_jobs_per_region: usize,
    pub(crate) job_slots: Semaphore,
    /// A stranger's job needs one of these as well.
    pub(crate) strangers_slots: Semaphore,
    pub(crate) active: Mutex<HashMap<JobKey, ActiveJob>>,
    pub(crate) activity: Mutex<Activity>,
    pub(crate) jobs: TaskTracker,
    pub(crate) closing: CancellationToken,
    pub(crate) halted: CancellationToken,
}

impl Orchestrator {
    pub fn new(
        mut options: Options,
        runners: Arc<dyn Runners>,
        tell: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Result<Arc<Self>, RunnerError> {
        let monitoring = Monitoring::new(&mut options)?;
        // Each lane has its own limit. Any total that they shared could be used up by regions that hang.
        let max_jobs = options.max_concurrent_jobs.map_or(Semaphore::MAX_PERMITS, |limit| limit.get() as usize);
        let max_local_jobs = options.max_concurrent_jobs.map_or(DEFAULT_MAX_LOCAL_JOBS, |_| max_jobs);
        let halted = CancellationToken::new();
        let access = Access::new(options.access)?;
        Ok(Arc::new(Self {
            store: options.store,
            owns_folder: options.owns_folder,
            state: OnceCell::new(),
            store_probe: SharedProbe::new(PROBE_SPACING),
            regions: options.runners,
            runner_token: kit_util::http::token(options.runner_token.as_deref()),
            retention_days: options.retention_days,
            monitoring,
            job_ended: Notify::new(),
            reviewed: Notify::new(),
            has_probes: options.has_probes,
            strangers_slots: Semaphore::new(access.strangers_share(max_local_jobs)),
            access,
            runners,
            tell: Box::new(tell),
            metrics: Metrics::default(),
            max_local_jobs: max_local_jobs.min(default_concurrency()),
            max_jobs_per_region: max_jobs.min(options.max_jobs_per_region.map_or(4, NonZeroU32::get) as usize),
            job_slots: Semaphore::new(max_jobs),
            active: Mutex::default(),
            activity: Mutex::default(),
            jobs: TaskTracker::new(),
            closing: halted.child_token(),
            halted,
        }))
    }

    /// Opens the store on first use, and again for as long as that fails.
    pub(crate) async fn state(&self) -> kit_sql::Result<&State> {
        let open = || async {
            let (store, owns_folder) = (self.store.clone(), self.owns_folder);
            let state = kit_sql::detached(async move { State::open(&store, owns_folder).await }).await?;
            state.add_monitors(&self.monitoring.monitors.keys().collect::<Vec<_>>()).await?;
            Ok(state)
        };
        // A URL may hold a password.
        let place = if self.store.contains("://") { "PostgreSQL" } else { &self.store };
        let unopened = |error| kit_sql::Error::Unopened { place: place.into(), cause: Box::new(error) };
        self.state.get_or_try_init(open).await.map_err(unopened)
    }

    pub(crate) fn opened(&self) -> Option<&State> {
        self.state.get()
    }

    pub async fn ready(&self) -> Result<(), RunnerError> {
        self.monitoring.check_local_runners(&*self.runners).await?;
        self.state().await.map(drop).map_err(|error| RunnerError::InvalidConfig(error.to_string()))
    }

    /// The regions of a project on this machine share its local token.
    pub(crate) fn token_for(&self, region_url: &str) -> Option<&str> {
        let local = || self.access.local_token.as_deref().filter(|_| local_token::may_go_to(region_url));
        self.runner_token.as_deref().or_else(local)
    }

    pub(crate) async fn submit(self: Arc<Self>, run: NewRun) -> kit_sql::Result<Creation> {
        let state = self.state().await?;
        let (id, runners) = (run.id.clone(), run.request.runners.len());
        let creation = state.create(run).await?;
        let Creation::Queued(lanes) = &creation else { return Ok(creation) };
        tracing::info!(run = id, runners, ?lanes, "queued a run");
        self.note_queued(state, lanes).await;
        Ok(creation)
    }

    /// Gives the id of the run: the new one, or the one that is still unfinished. None if the tick was taken.
    pub(crate) async fn start_monitor(
        self: &Arc<Self>,
        name: &str,
        tick: Option<i64>,
    ) -> kit_sql::Result<Option<String>> {
        let state = self.state().await?;
        let Some(start) = state.start_monitor(&self.monitoring.monitors[name], tick).await? else { return Ok(None) };
        self.note_queued(state, &start.lanes).await;
        Ok(Some(start.run_id))
    }

    async fn note_queued(self: &Arc<Self>, state: &State, lanes: &[String]) {
        for lane in lanes {
            self.wake_lane(lane);
        }
        {
            let mut activity = self.activity.lock();
            activity.submissions += 1;
            self.set_busy(&mut activity, true);
        }
        if self.store == ":memory:" {
            // The run stands whether or not this works.
            let _ = state.prune_all_but(RUNS_KEPT_IN_MEMORY).await;
        }
    }

    pub(crate) fn set_busy(&self, activity: &mut Activity, is_busy: bool) {
        if std::mem::replace(&mut activity.is_busy, is_busy) != is_busy {
            (self.tell)(Notice::Busy(is_busy));
        }
    }

    /// For the host to hold. If it goes away, active jobs are left to start again, as when a process dies.
    pub fn halt_on_drop(&self) -> DropGuard {
        self.halted.clone().drop_guard()
    }

    /// Lets active jobs finish, after which [`Orchestrator::run`] ends.
    pub fn close(&self) {
        self.closing.cancel();
    }
}
