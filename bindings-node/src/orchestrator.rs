use crate::{argument, data_error, tasks::Tasks};
use futures::FutureExt;
use kit_checks::{
    Catalog, RunnerError,
    command::{Config, Flags},
};
use kit_orchestrator::{Api, MAX_BODY_BYTES, Orchestrator, client::Remote};
use kit_util::json;
use napi_derive::napi;
use std::{path::Path, sync::Arc};

#[napi]
pub struct OrchestratorApi {
    api: Api,
    /// The task that works on jobs. It tells `OrchestratorNotice`s, and ends after `close`.
    #[napi(readonly)]
    pub task: u32,
}

#[napi]
impl OrchestratorApi {
    #[napi(constructor, catch_unwind)]
    pub fn new(tasks: &mut Tasks, options: String) -> napi::Result<Self> {
        let options = json::read_javascript(&options).map_err(RunnerError::InvalidConfig).map_err(data_error)?;
        let mut made = Err(RunnerError::InvalidConfig(String::new()));
        let task = tasks.start(|host| {
            let runners = Arc::new(Catalog::default().through(host.clone()));
            made = Orchestrator::new(options, runners, move |notice| host.tell(&notice));
            let orchestrator = made.as_ref().ok().cloned();
            async move {
                let orchestrator = orchestrator.ok_or("The options are not valid")?;
                let _guard = orchestrator.halt_on_drop();
                tokio::spawn(orchestrator.run()).await.map_err(|_| "The orchestrator failed")
            }
        });
        let orchestrator = made.inspect_err(|_| tasks.cancel(task)).map_err(data_error)?;
        Ok(Self { api: Api::new(orchestrator), task })
    }

    #[napi(getter)]
    pub fn max_body_bytes(&self) -> u32 {
        MAX_BODY_BYTES as u32
    }

    /// Starts a task that takes an `Incoming` and gives an `Outgoing`. `regions` is `PLAYWRIGHT_RUNNERS`.
    #[napi(catch_unwind)]
    pub fn handle(
        &self,
        tasks: &mut Tasks,
        request: String,
        body: &[u8],
        regions: Option<String>,
    ) -> napi::Result<u32> {
        let answered = self.api.clone().handle(argument(&request)?, body.to_vec(), regions);
        Ok(tasks.start(|_| answered.unit_error()))
    }

    /// Starts a task that fails if the store cannot be opened.
    #[napi(catch_unwind)]
    pub fn ready(&self, tasks: &mut Tasks) -> u32 {
        let orchestrator = self.api.orchestrator.clone();
        tasks.start(|_| async move { orchestrator.ready().await })
    }

    #[napi]
    pub fn close(&self) {
        self.api.orchestrator.close();
    }
}

/// Starts a task that tells its `RemoteProgress` and gives a `Grid`.
#[napi(catch_unwind)]
pub fn run_remotely(tasks: &mut Tasks, config: String, flags: String) -> u32 {
    tasks.start(|host| async move {
        let remote: Remote = json::read_javascript(&flags).map_err(RunnerError::InvalidConfig)?;
        let flags: Flags = json::read_javascript(&flags).map_err(RunnerError::InvalidConfig)?;
        let config = Config::parse(&config)?;
        let timeout = flags.chosen_timeout(&config).map(|timeout| timeout.duration());
        let batch = flags.batch(config, &Catalog::default().through(host.clone())).await?;
        remote.with_local_token(Path::new(".")).run(batch, timeout, |progress| host.tell(&progress)).await
    })
}
