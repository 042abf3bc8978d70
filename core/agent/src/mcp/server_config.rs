//! How a tool server is reached, and which of its settings are secret.

use super::{catalog::Catalog, failure, sse::SseTransport, stderr::StderrTail};
use crate::MAX_REPLY_BYTES;
use kit_util::http;
use rmcp::{
    RoleClient,
    model::{ErrorCode, ProtocolVersion},
    service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService},
    transport::{
        StreamableHttpClientTransport, TokioChildProcess, Transport,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde::Deserialize;
use std::{collections::HashMap, env, path::Path, process::Stdio, sync::Arc};
use tokio::process::Command;
use ts_rs::TS;
use url::Url;

/// A child gets these and its own `env`, never the parent's keys.
const INHERITED: [&str; 10] = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];

/// `command` starts a server on stdio, and wins over `url`, which is for Streamable HTTP or the older SSE transport.
#[derive(Clone, Deserialize, TS)]
#[ts(optional_fields, rename = "MCPServerConfig")]
pub struct ServerConfig {
    command: Option<String>,
    args: Option<Vec<String>>,
    #[ts(optional, type = "Record<string, string | undefined>")]
    env: Option<HashMap<String, String>>,
    url: Option<String>,
    #[ts(optional, type = "Record<string, string>")]
    headers: Option<HashMap<String, String>>,
}

pub type Service = RunningService<RoleClient, Arc<Catalog>>;

struct Failure {
    why: String,
    /// The server is there, but did not take this kind of request.
    is_refusal: bool,
}

impl From<String> for Failure {
    fn from(why: String) -> Self {
        Self { why, is_refusal: false }
    }
}

impl From<ClientInitializeError> for Failure {
    fn from(error: ClientInitializeError) -> Self {
        Self { why: failure::explain(&error), is_refusal: failure::is_refusal(&error) }
    }
}

/// `initialize` goes first, since an older server may hang or exit on a method that it does not know.
async fn negotiate<T: Transport<RoleClient> + 'static>(
    catalog: &Arc<Catalog>,
    transport: impl Fn() -> Result<T, String>,
) -> Result<Service, Failure> {
    let refusal = match catalog.clone().serve_with_lifecycle(transport()?, ClientLifecycleMode::Initialize).await {
        Err(error) if failure::is_refusal(&error) => error,
        outcome => return Ok(outcome?),
    };
    let wants_newer = matches!(&refusal, ClientInitializeError::JsonRpcError(error) if error.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION);
    let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    let discovered = catalog.clone().serve_with_lifecycle(transport()?, discover).await;
    discovered.map_err(|error| if wants_newer { error } else { refusal }.into())
}

impl ServerConfig {
    pub(super) async fn open(&self, catalog: &Arc<Catalog>, stderr: &StderrTail) -> Result<Service, String> {
        match self.command.as_ref().filter(|it| !it.is_empty()) {
            Some(program) => negotiate(catalog, || self.spawn(program, stderr)).await.map_err(|failure| failure.why),
            None => self.open_url(catalog).await,
        }
    }

    fn spawn(&self, program: &str, stderr: &StderrTail) -> Result<TokioChildProcess, String> {
        let mut command = Command::new(program);
        let inherited = INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)));
        command.args(self.args.iter().flatten()).env_clear().envs(inherited).envs(self.env.iter().flatten());
        let builder = TokioChildProcess::builder(command).stderr(Stdio::piped()).max_line_length(MAX_REPLY_BYTES);
        let (child, pipe) = builder.spawn().map_err(|error| format!("{program} could not be started: {error}"))?;
        if let Some(pipe) = pipe {
            stderr.follow(pipe);
        }
        Ok(child)
    }

    async fn open_url(&self, catalog: &Arc<Catalog>) -> Result<Service, String> {
        let address = self.url.as_deref().ok_or("it needs a `command` or a `url`")?;
        let url = Url::parse(address).map_err(|error| format!("its `url` is not valid: {error}"))?;
        let http = http::redirected_client_for(&url)?;
        let headers = self.headers.iter().flatten().map(|(name, value)| http::header(name, value));
        let headers = headers.collect::<Result<HashMap<_, _>, _>>()?;
        let streamable = || {
            let config = StreamableHttpClientTransportConfig::with_uri(address)
                .custom_headers(headers.clone())
                .max_sse_event_size(MAX_REPLY_BYTES)
                .max_json_response_size(MAX_REPLY_BYTES);
            Ok(StreamableHttpClientTransport::with_client(http.clone(), config))
        };
        let refusal = match negotiate(catalog, streamable).await {
            Err(failure) if failure.is_refusal => failure.why,
            outcome => return outcome.map_err(|failure| failure.why),
        };
        let older = SseTransport::open(http, url, headers.into_iter().collect()).await?.ok_or(refusal)?;
        let served = catalog.clone().serve_with_lifecycle(older, ClientLifecycleMode::Initialize).await;
        served.map_err(|error| failure::explain(&error))
    }

    /// The error may reach a model, so the child's variables and arguments are left out. Paths are no secret.
    pub(super) fn with_stderr(&self, why: &str, stderr: &StderrTail) -> String {
        let arguments = self.args.iter().flatten().map(|it| it.split_once('=').map_or(&**it, |(_, value)| value));
        let arguments = arguments.filter(|it| !it.starts_with("--") && !Path::new(it).exists());
        let variables = self.env.iter().flatten().map(|(_, value)| value.as_str());
        match stderr.text() {
            said if said.is_empty() => why.into(),
            said => format!("{why}. Its stderr ends with:\n{}", http::redact(said, variables.chain(arguments))),
        }
    }

    /// Errors may quote a header, or the address, any part of which but its origin can hold a key.
    pub fn redact(&self, message: String) -> String {
        let url = self.url.as_ref().and_then(|url| Url::parse(url).ok());
        let parts = url.iter().flat_map(|url| [Some(url.path()), url.query(), url.password()]).flatten();
        // A server may quote the key alone. Short pieces are words, such as `stream`.
        let pieces = parts.clone().flat_map(|part| part.split(['/', '&', '='])).filter(|piece| piece.len() >= 12);
        http::redact(message, parts.chain(pieces).chain(self.headers.iter().flatten().map(|(_, value)| value.as_str())))
    }
}
