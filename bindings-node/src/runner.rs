use crate::{argument, data_error, node_error, tasks::Tasks};
use kit_checks::{
    Catalog, Input, RunnerError,
    command::{self, Config},
    discovery, functions,
    http::{Api, Info, MAX_BODY_BYTES, local_token},
    orphan,
    secrets::{self, Secrets},
};
use kit_util::json;
use napi_derive::napi;
use std::{path::Path, sync::Arc};
use tokio::task::spawn_blocking;

/// Starts a task that gives a `Report`.
#[napi(catch_unwind)]
pub fn run_functions(tasks: &mut Tasks, options: String) -> u32 {
    tasks.start(|host| async move { functions::run(&options, &Catalog::default().through(host)).await })
}

/// Starts a task that tells its `Progress` and gives a `Report`.
#[napi(catch_unwind)]
pub fn run_command(tasks: &mut Tasks, config: String, flags: String) -> u32 {
    tasks.start(|host| async move {
        let flags = json::read_javascript(&flags).map_err(RunnerError::InvalidConfig)?;
        command::run(Config::parse(&config)?, flags, &Catalog::default().through(host.clone()), |progress| {
            host.tell(&progress)
        })
        .await
    })
}

#[napi(catch_unwind)]
pub fn check_config(config: String) -> napi::Result<()> {
    Config::parse(&config).map(drop).map_err(data_error)
}

/// Starts a task that takes a `Search` and gives a `Discovery`.
#[napi(catch_unwind)]
pub fn discover(tasks: &mut Tasks, search: String) -> u32 {
    tasks.start(|_| async move {
        let search = json::read_javascript(&search).map_err(RunnerError::InvalidConfig)?;
        let found = spawn_blocking(move || discovery::discover(&search)).await;
        found.map_err(|error| RunnerError::ExecutionFailed { details: error.to_string() })
    })
}

/// Takes `InfoOptions` and gives an `Info`.
#[napi(catch_unwind)]
pub fn runner_info(names: Vec<String>, options: String) -> napi::Result<String> {
    Ok(json::to_string(&Info::new(names, argument(&options)?)))
}

/// Masks a line of a runner's log. Takes `SeenSecrets`.
#[napi(catch_unwind)]
pub fn hide_secrets(line: String, is_json: bool, seen: String, input: Option<String>) -> napi::Result<String> {
    let input: Option<Input> = input.filter(|text| text.contains('@')).as_deref().map(argument).transpose()?;
    let secrets = Secrets::of_run(&input.unwrap_or_default(), argument(&seen)?);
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
pub struct RunnerApi(Api, Catalog);

#[napi]
impl RunnerApi {
    /// Takes `HttpOptions`.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String) -> napi::Result<Self> {
        let options = json::read_javascript(&options).map_err(RunnerError::InvalidConfig);
        options.and_then(Api::new).map(|api| Self(api, Catalog::default())).map_err(data_error)
    }

    #[napi(getter)]
    pub fn max_body_bytes(&self) -> u32 {
        MAX_BODY_BYTES as u32
    }

    /// Starts a task that takes an `Incoming` and gives an `Outgoing`.
    #[napi(catch_unwind)]
    pub fn handle(&self, tasks: &mut Tasks, request: String, body: &[u8]) -> napi::Result<u32> {
        let (api, catalog, request, body) = (self.0.clone(), self.1.clone(), argument(&request)?, body.to_vec());
        Ok(tasks
            .start(|host| async move { Ok::<_, ()>(api.handle(request, body, Arc::new(catalog.through(host))).await) }))
    }
}
