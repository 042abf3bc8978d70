use crate::{
    error::{data_error, node_error},
    json::JsonString,
    tasks::{TaskId, Tasks},
};
use futures::FutureExt;
use kit_checks::{
    Catalog, Input, Report, RunnerError,
    command::{self, Config, Flags},
    discovery::{self, Discovery, Search},
    functions::{self, Options as FunctionOptions},
    http::{Api, Incoming, Info, InfoOptions, MAX_BODY_BYTES, Options as HttpOptions, Outgoing, local_token},
    message, orphan,
    secrets::{self, Secrets, SeenSecrets},
};
use napi_derive::napi;
use std::{path::Path, sync::Arc};
use tokio::task::spawn_blocking;

#[napi]
pub const RUNNER_NOT_FOUND: &str = message::RUNNER_NOT_FOUND;
#[napi]
pub const INPUT_VALIDATION_FAILED: &str = message::INPUT_VALIDATION_FAILED;
#[napi]
pub const EXECUTION_FAILED: &str = message::EXECUTION_FAILED;
#[napi]
pub const INVALID_REQUEST: &str = message::INVALID_REQUEST;

#[napi(catch_unwind)]
pub fn timed_out_message(runner: String, limit_ms: String) -> String {
    message::timed_out(&runner, limit_ms)
}

/// Whoever is given it names a `worker` in each request that needs users' code.
#[napi]
pub struct WorkerPool(Arc<kit_checks::WorkerPool>);

impl WorkerPool {
    pub(crate) fn catalog(workers: Option<&Self>) -> Catalog {
        Catalog::new(workers.map(|pool| pool.0.clone()))
    }
}

#[napi]
impl WorkerPool {
    #[napi(constructor)]
    pub fn new(max_workers: Option<u32>) -> Self {
        Self(kit_checks::WorkerPool::new(max_workers))
    }
}

#[napi(catch_unwind)]
pub fn run_functions(tasks: &mut Tasks, options: JsonString<FunctionOptions>) -> TaskId<Report> {
    tasks.start(
        |host| async move { functions::run(options.read_for_checks()?, &Catalog::default().through(host)).await },
    )
}

/// Starts a task that tells its `Progress`.
#[napi(catch_unwind)]
pub fn run_command(
    tasks: &mut Tasks,
    config: JsonString<Config>,
    flags: JsonString<Flags>,
    workers: Option<&WorkerPool>,
) -> TaskId<Report> {
    let catalog = WorkerPool::catalog(workers);
    tasks.start(|host| async move {
        let (flags, config) = (flags.read_for_checks()?, Config::parse(config.text())?);
        command::run(config, flags, &catalog.through(host.clone()), |progress| host.tell(&progress)).await
    })
}

#[napi(catch_unwind)]
pub fn check_config(config: JsonString<Config>) -> napi::Result<()> {
    Config::parse(config.text()).map(drop).map_err(data_error)
}

#[napi(catch_unwind)]
pub fn discover(tasks: &mut Tasks, search: JsonString<Search>) -> TaskId<Discovery> {
    tasks.start(|_| async move {
        let search = search.read_for_checks()?;
        let found = spawn_blocking(move || discovery::discover(&search)).await;
        found.map_err(|error| RunnerError::ExecutionFailed { details: error.to_string() })
    })
}

#[napi(catch_unwind)]
pub fn runner_info(names: Vec<String>, options: JsonString<InfoOptions>) -> napi::Result<JsonString<Info>> {
    Ok(JsonString::new(&Info::new(names, options.read()?)))
}

/// Masks a line of a runner's log. `input` is the run's, as its `Call` has it.
#[napi(catch_unwind)]
pub fn hide_secrets(
    line: String,
    is_json: bool,
    seen: Option<JsonString<SeenSecrets>>,
    input: Option<String>,
) -> napi::Result<String> {
    let input =
        input.filter(|text| text.contains('@')).map(|text| JsonString::<Input>::of_text(text).read()).transpose()?;
    let seen = seen.as_ref().map(JsonString::read).transpose()?;
    let secrets = Secrets::of_run(&input.unwrap_or_default(), seen.unwrap_or_default());
    Ok(if is_json { secrets.hidden_in_json(line) } else { secrets.hidden(line) })
}

#[napi(catch_unwind)]
pub fn secret_variables() -> Vec<String> {
    secrets::variables()
}

/// Kills this process once `parent` has gone, whatever its main thread is doing.
#[napi(catch_unwind)]
pub fn end_with_parent(parent: u32) -> napi::Result<()> {
    orphan::end_with_parent(parent).map_err(node_error)
}

#[napi(object)]
pub struct LocalToken {
    pub token: String,
    pub warning: Option<String>,
}

/// The project's token. Where no file can be written, as in a read-only container, it is this process's alone.
#[napi(catch_unwind)]
pub fn local_token(project: String) -> LocalToken {
    match local_token::keep(Path::new(&project)) {
        Ok(token) => LocalToken { token, warning: None },
        Err(error) => LocalToken {
            token: local_token::generate(),
            warning: Some(format!(
                "the token cannot be kept in .runners/token, so other commands will not find it: {error}"
            )),
        },
    }
}

#[napi]
pub struct RunnerApi {
    api: Api,
    catalog: Catalog,
}

#[napi]
impl RunnerApi {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: JsonString<HttpOptions>, workers: Option<&WorkerPool>) -> napi::Result<Self> {
        let api = options.read_for_checks().and_then(Api::new).map_err(data_error)?;
        Ok(Self { api, catalog: WorkerPool::catalog(workers) })
    }

    #[napi(getter)]
    pub fn max_body_bytes(&self) -> u32 {
        MAX_BODY_BYTES as u32
    }

    #[napi(catch_unwind)]
    pub fn handle(
        &self,
        tasks: &mut Tasks,
        request: JsonString<Incoming>,
        body: &[u8],
    ) -> napi::Result<TaskId<Outgoing>> {
        let (api, request) = (self.api.clone(), request.read()?);
        Ok(tasks.start(|host| api.handle(request, body.to_vec(), Arc::new(self.catalog.through(host))).unit_error()))
    }
}
