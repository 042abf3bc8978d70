//! The fields of Chrome's events that are used. Names of kinds are plain strings, so that a newer Chrome may add some.

use kit_util::json;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::collections::HashMap;

pub fn parse<T: DeserializeOwned>(params: &str) -> Option<T> {
    json::from_javascript(params).ok()
}

macro_rules! incoming {
    ($($name:ident { $($field:ident: $kind:ty),* $(,)? })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $(pub $field: $kind),* }
    )*};
}
pub(super) use incoming;

incoming! {
    Attached { session_id: String, target_info: TargetInfo }
    TargetInfo { target_id: String, r#type: String, url: String, opener_id: Option<String>, browser_context_id: Option<String> }
    Detached { session_id: String }

    ContextCreated { context: Context }
    Context { id: i64, unique_id: String, name: String, aux_data: Option<OfFrame> }
    ContextDestroyed { execution_context_unique_id: String }
    BindingCalled { name: String, payload: String, execution_context_id: i64 }
    ConsoleCalled { r#type: String, args: Vec<Remote> }
    Remote { value: Option<Value>, object_id: Option<String>, description: Option<String> }
    ExceptionThrown { exception_details: Thrown }
    Thrown { text: String, exception: Option<Remote> }

    OfFrame { frame_id: String }
    NavigationRequested { frame_id: String, reason: String, disposition: String }
    NavigationStarted { frame_id: String, url: String, loader_id: String, navigation_type: String }
    Navigated { frame: Document }
    Document { id: String, loader_id: String, url: String, url_fragment: Option<String>, unreachable_url: Option<String> }
    NavigatedWithin { frame_id: String, url: String, navigation_type: Option<String> }
    FrameDetached { frame_id: String, reason: Option<String> }
    ChooserOpened { frame_id: String, backend_node_id: Option<u64> }
    DialogOpening { r#type: String, message: String, default_prompt: Option<String> }
    DialogClosed { result: bool, user_input: String }
    NodePicked { backend_node_id: u64 }
    DownloadBegun { guid: String, suggested_filename: String }
    DownloadProgress { guid: String, total_bytes: f64, received_bytes: f64, state: String }

    OfRequest { request_id: String }
    RequestPaused {
        request_id: String, frame_id: String, resource_type: String, request: Request,
        response_status_code: Option<u16>, response_error_reason: Option<String>, response_headers: Option<Vec<Header>>,
    }
    AuthRequired { request_id: String, request: Request, auth_challenge: Challenge }
    Challenge { source: Option<String> }
    HeadersSent { request_id: String, headers: Headers }
    RequestSent {
        request_id: String, loader_id: String, frame_id: Option<String>, r#type: Option<String>, request: Request,
        redirect_response: Option<Response>, initiator: Option<Initiator>,
    }
    Initiator { stack: Option<Stack> }
    Stack { call_frames: Vec<CallFrame> }
    CallFrame { function_name: String }
    Request { method: String, url: String, headers: Headers, has_post_data: Option<bool>, post_data: Option<String> }
    ResponseReceived { request_id: String, r#type: String, response: Response }
    Response { status: u16, mime_type: String, headers: Headers }
    RequestFailed { request_id: String, error_text: String, canceled: Option<bool> }

    SocketCreated { request_id: String, url: String }
    SocketOpened { request_id: String, response: Handshake }
    Handshake { headers: Headers }
    SocketMessage { request_id: String, response: SocketFrame }
    SocketFrame { opcode: u8, payload_data: String }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

#[derive(Deserialize)]
pub struct Headers(HashMap<String, String>);

impl Headers {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (String, String)> {
        self.0.clone().into_iter()
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }
}

impl Document {
    /// On Chrome's error page, the address that could not be fetched.
    pub fn address(&self) -> String {
        self.unreachable_url.clone().unwrap_or_else(|| self.url.clone() + self.url_fragment.as_deref().unwrap_or(""))
    }
}

impl Response {
    pub fn is_no_store(&self) -> bool {
        self.headers.get("cache-control").is_some_and(|value| value.contains("no-store"))
    }
}

impl Remote {
    pub fn into_text(self) -> String {
        match self.value {
            Some(Value::String(text)) => text,
            Some(value) => value.to_string(),
            None => self.description.unwrap_or_else(|| "undefined".into()),
        }
    }
}

impl Thrown {
    pub fn into_text(self) -> String {
        self.exception.map_or(self.text, Remote::into_text)
    }
}
