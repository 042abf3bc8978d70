//! One live connection to a tool server.

use super::{failure, from_json, stderr::StderrTail};
use crate::{MAX_REPLY_BYTES, content::ToolResult};
use kit_util::{http, schema::Validator};
use rmcp::{
    Peer, RoleClient, ServiceError, ServiceExt,
    model::{ClientConfig, ClientRequest, RequestId},
    service::{PeerRequestOptions, RunningService},
    transport::{
        StreamableHttpClientTransport, TokioChildProcess, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    env,
    path::Path,
    process::Stdio,
    sync::{Arc, OnceLock},
    time::Duration,
};
use tokio::{process::Command, runtime::Handle, sync::Mutex, time::timeout};
use ts_rs::TS;
use url::Url;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
/// A child gets these and its own `env`, never the parent's keys.
const INHERITED: [&str; 10] = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];

/// `command` starts a server on stdio, and wins over `url`, which is for Streamable HTTP.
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

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RemoteTool {
    pub name: String,
    pub description: String,
    #[ts(type = "Record<string, unknown>")]
    pub input_schema: Value,
    pub server_name: String,
    #[serde(skip)]
    validator: OnceLock<Option<Validator>>,
}

impl RemoteTool {
    /// A schema that does not compile is left for its server to apply.
    pub(crate) fn violations(&self, input: &Value) -> Vec<String> {
        let validator = self.validator.get_or_init(|| Validator::new(&self.input_schema).ok());
        validator.as_ref().map(|validator| validator.violations(input)).unwrap_or_default()
    }
}

pub struct Connection {
    peer: Peer<RoleClient>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
    stderr: StderrTail,
    config: ServerConfig,
    pub tools: Vec<Arc<RemoteTool>>,
}

pub enum CallError {
    /// The server answered, or is only slow.
    Refused(String),
    Broken(String),
}

impl ServerConfig {
    async fn open(&self, stderr: &StderrTail) -> Result<RunningService<RoleClient, ClientConfig>, String> {
        let mut client = ClientConfig::default();
        client.client_info = from_json(json!({ "name": "agent-runner", "version": env!("CARGO_PKG_VERSION") }));
        let served = if let Some(program) = self.command.as_ref().filter(|it| !it.is_empty()) {
            let mut command = Command::new(program);
            let inherited = INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?)));
            command.args(self.args.iter().flatten()).env_clear().envs(inherited).envs(self.env.iter().flatten());
            let builder = TokioChildProcess::builder(command).stderr(Stdio::piped()).max_line_length(MAX_REPLY_BYTES);
            let (child, pipe) = builder.spawn().map_err(|error| format!("{program} could not be started: {error}"))?;
            if let Some(pipe) = pipe {
                stderr.follow(pipe);
            }
            client.serve(child).await
        } else {
            let url = self.url.as_ref().ok_or("it needs a `command` or a `url`")?;
            let http = http::client_for(&Url::parse(url).map_err(|error| format!("its `url` is not valid: {error}"))?)?;
            let headers = self.headers.iter().flatten().map(|(name, value)| http::header(name, value));
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                .custom_headers(headers.collect::<Result<_, _>>()?)
                .max_sse_event_size(MAX_REPLY_BYTES)
                .max_json_response_size(MAX_REPLY_BYTES);
            client.serve(StreamableHttpClientTransport::with_client(http, config)).await
        };
        served.map_err(|error| failure::explain(&error))
    }

    /// The error may reach a model, so the child's variables and arguments are left out. Paths are no secret.
    fn with_stderr(&self, why: &str, stderr: &StderrTail) -> String {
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

/// Tells the server when a request is dropped unanswered.
struct Unanswered(Option<(Peer<RoleClient>, RequestId)>);

impl Drop for Unanswered {
    fn drop(&mut self) {
        if let Some(((peer, id), runtime)) = self.0.take().zip(Handle::try_current().ok()) {
            runtime.spawn(async move { peer.notify_cancelled(from_json(json!({ "requestId": id }))).await });
        }
    }
}

impl Connection {
    pub async fn open(server_name: &str, config: &ServerConfig) -> Result<Self, String> {
        let stderr = StderrTail::default();
        let opening = async {
            let service = config.open(&stderr).await?;
            let has_tools = service.peer_info().is_none_or(|info| info.capabilities.tools.is_some());
            let listed = if has_tools {
                service.list_all_tools().await.map_err(|it| failure::explain(&it))?
            } else {
                Vec::new()
            };
            Ok::<_, String>((service, listed))
        };
        let opened =
            timeout(REQUEST_TIMEOUT, opening).await.unwrap_or_else(|_| Err("it gave no answer in 60 s".into()));
        tracing::info!(server = server_name, is_connected = opened.is_ok(), "opened an MCP connection");
        let (service, listed) = match opened {
            Ok(opened) => opened,
            Err(why) => {
                stderr.drain().await;
                return Err(config.with_stderr(&why, &stderr));
            }
        };
        let tools = listed.into_iter().map(|tool| RemoteTool {
            name: tool.name.into(),
            description: tool.description.unwrap_or_default().into(),
            input_schema: json!(*tool.input_schema),
            server_name: server_name.into(),
            validator: OnceLock::new(),
        });
        let (peer, tools) = (service.peer().clone(), tools.map(Arc::new).collect());
        Ok(Self { peer, tools, service: service.into(), stderr, config: config.clone() })
    }

    /// Adds what a child last wrote to stderr.
    pub fn explain(&self, why: &str) -> String {
        self.config.with_stderr(why, &self.stderr)
    }

    pub fn is_open(&self) -> bool {
        !self.peer.is_transport_closed()
    }

    pub async fn call(&self, tool: &str, input: &Value) -> Result<ToolResult, CallError> {
        let params = json!({ "name": tool, "arguments": input.as_object().cloned().unwrap_or_default() });
        let request = ClientRequest::CallToolRequest(from_json(json!({ "method": "tools/call", "params": params })));
        let answered = async {
            let sent =
                self.peer.send_cancellable_request(request, PeerRequestOptions::with_timeout(REQUEST_TIMEOUT)).await?;
            let mut unanswered = Unanswered(Some((self.peer.clone(), sent.id.clone())));
            let response = sent.await_response().await;
            unanswered.0 = None;
            response
        };
        let mut answer = match answered.await {
            Ok(answer) => json!(answer),
            Err(error) => return Err(self.failure(error).await),
        };

        let result = ToolResult::of_mcp(answer["content"].take(), answer["structuredContent"].take());
        if answer["isError"] == true {
            let why = result.output.as_str().map_or_else(|| result.output.to_string(), Into::into);
            return Err(CallError::Refused(why));
        }
        Ok(result)
    }

    async fn failure(&self, error: ServiceError) -> CallError {
        let why = match error {
            ServiceError::McpError(error) => return CallError::Refused(error.message.into()),
            ServiceError::Timeout { .. } => return CallError::Refused("The MCP server gave no answer in 60 s".into()),
            // rmcp does not tell the two apart on an event stream.
            ServiceError::TransportClosed => {
                "it closed the connection, or sent a reply over the limit of 64 MiB".into()
            }
            other => failure::explain(&other),
        };
        self.stderr.drain().await;
        CallError::Broken(self.explain(&why))
    }

    pub async fn close(&self) {
        let _ = self.service.lock().await.close_with_timeout(Duration::from_secs(10)).await;
    }
}
