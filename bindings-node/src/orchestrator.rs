use crate::{
    checks::WorkerPool,
    error::data_error,
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use futures::FutureExt;
use kit_checks::{
    Catalog, RunnerError, Timeout,
    command::{Config, Flags},
    http::{Incoming, Outgoing},
};
use kit_orchestrator::{
    Api, MAX_BODY_BYTES, Monitoring, Options as OrchestratorOptions, Orchestrator, Trial,
    client::{Grid, Remote},
};
use napi_derive::napi;
use std::{path::Path, sync::Arc};

#[napi]
pub struct OrchestratorApi {
    api: Api,
    task: TaskId<()>,
}

#[napi]
impl OrchestratorApi {
    #[napi(constructor, catch_unwind)]
    pub fn new(
        tasks: &mut Tasks,
        options: JsonString<OrchestratorOptions>,
        workers: Option<&WorkerPool>,
    ) -> napi::Result<Self> {
        let options = options.read_for_checks().map_err(data_error)?;
        let mut made = Err(RunnerError::InvalidConfig(String::new()));
        let task = tasks.start(|host| {
            let runners = Arc::new(WorkerPool::catalog(workers).through(host.clone()));
            made = Orchestrator::new(options, runners, move |notice| host.tell(&notice));
            let orchestrator = made.as_ref().ok().cloned();
            async move {
                let orchestrator = orchestrator.ok_or("The options are not valid")?;
                let _guard = orchestrator.halt_on_drop();
                tokio::spawn(orchestrator.run()).await.map_err(|_| "The orchestrator failed")
            }
        });
        let orchestrator = made.inspect_err(|_| tasks.cancel(task.number())).map_err(data_error)?;
        Ok(Self { api: Api::new(orchestrator), task })
    }

    /// The task that works on jobs. It tells `OrchestratorNotice`s, and ends after `close`.
    #[napi(getter)]
    pub fn task(&self) -> TaskId<()> {
        self.task
    }

    #[napi(getter)]
    pub fn max_body_bytes(&self) -> u32 {
        MAX_BODY_BYTES as u32
    }

    /// `regions` is `PLAYWRIGHT_RUNNERS`.
    #[napi(catch_unwind)]
    pub fn handle(
        &self,
        tasks: &mut Tasks,
        request: JsonString<Incoming>,
        body: &[u8],
        regions: Option<String>,
    ) -> napi::Result<TaskId<Outgoing>> {
        let answered = self.api.clone().handle(request.read()?, body.to_vec(), regions);
        Ok(tasks.start(|_| answered.unit_error()))
    }

    /// Starts a task that fails if the store cannot be opened, or a local monitor has no runner.
    #[napi(catch_unwind)]
    pub fn ready(&self, tasks: &mut Tasks) -> TaskId<()> {
        let orchestrator = self.api.orchestrator.clone();
        tasks.start(|_| async move { orchestrator.ready().await })
    }

    /// For the links in alerts, unless there is a `publicUrl`.
    #[napi]
    pub fn note_own_url(&self, url: String) {
        self.api.orchestrator.monitoring.note_own_url(url);
    }

    #[napi]
    pub fn close(&self) {
        self.api.orchestrator.close();
    }
}

/// Starts a task that tells its `RemoteProgress`.
#[napi(catch_unwind)]
pub fn run_remotely(
    tasks: &mut Tasks,
    config: JsonString<Config>,
    flags: JsonString<Flags>,
    remote: JsonString<Remote>,
) -> TaskId<Grid> {
    tasks.start(|host| async move {
        let (remote, flags) = (remote.read_for_checks()?, flags.read_for_checks()?);
        let config = Config::parse(config.text())?;
        let timeout = flags.chosen_timeout(&config).map(Timeout::duration);
        let batch = flags.batch(config, &Catalog::default().through(host.clone())).await?;
        remote.with_local_token(Path::new(".")).run(batch, timeout, |progress| host.tell(&progress)).await
    })
}

/// Starts a task that fails if the store could not be used.
#[napi(catch_unwind)]
pub fn try_store(tasks: &mut Tasks, store: String) -> TaskId<()> {
    tasks.start(|_| async move {
        kit_orchestrator::try_store(&store).await.map_err(|it| RunnerError::InvalidConfig(it.to_string()))
    })
}

/// Starts a task that sends a sample through each alert channel.
#[napi(catch_unwind)]
pub fn try_alerts(tasks: &mut Tasks, options: JsonString<OrchestratorOptions>) -> TaskId<Vec<Trial>> {
    tasks.start(|_| async move {
        let monitoring = Monitoring::new(&mut options.read_for_checks()?)?;
        Ok::<_, RunnerError>(monitoring.try_channels().await)
    })
}
