//! Calls the server's tools. It takes no handshake, so an MCP client would not do.

use futures::{StreamExt, stream};
use kit_browser::{Class, Failure};
use kit_replay::variable;
use kit_util::{http, json, text};
use regex::Regex;
use reqwest::{Response, header};
use serde_json::{Value, json};
use sse_stream::SseStream;
use std::{
    pin::pin,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering},
    time::Duration,
};
use url::Url;

const DEFAULT_URL: &str = "https://app.st4ck.io/mcp/v3/";
const PATIENCE: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 64 << 20;
const TOO_LARGE: &str = "the answer is over 64 MiB";

pub struct Client {
    token: String,
    main: Url,
    data: Url,
    last_id: AtomicU64,
}

fn broken(error: reqwest::Error) -> String {
    if error.is_timeout() { "no answer came in 30 s".into() } else { http::explain(&error.without_url()) }
}

/// The first frame that holds a result or an error. The stream may stay open after it.
async fn read_stream(response: Response) -> Result<Value, String> {
    let size = &AtomicUsize::new(0);
    let is_too_large = || size.load(Ordering::Relaxed) > MAX_REPLY_BYTES;
    let chunks = response.bytes_stream().take_while(|chunk| {
        size.fetch_add(chunk.as_ref().map_or(0, |chunk| chunk.len()), Ordering::Relaxed);
        std::future::ready(!is_too_large())
    });
    // The last frame need not be ended.
    let mut events = pin!(SseStream::from_bytes_stream(chunks.chain(stream::iter([Ok("\n\n".into())]))));
    while let Some(event) = events.next().await {
        let frame: Value =
            json::parse(&event.map_err(|error| error.to_string())?.data.unwrap_or_default()).unwrap_or_default();
        if frame.get("result").or(frame.get("error")).is_some() {
            return Ok(frame);
        }
    }
    Err(if is_too_large() { TOO_LARGE } else { "the stream ended with no result" }.into())
}

fn payload_of(reply: &Value) -> Result<Value, String> {
    let said =
        |error: &Value| error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), Into::into);
    if !reply["error"].is_null() {
        return Err(said(&reply["error"]));
    }
    let text: String =
        reply["result"]["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str()).collect();
    if reply["result"]["isError"] == true {
        return Err(text);
    }
    let outer: Value = json::parse(&text).map_err(|error| format!("the answer is unusable: {error}"))?;
    let payload = outer.get("data").unwrap_or(&outer);
    for level in [&outer, payload] {
        match level.get("error").filter(|error| !error.is_null() && **error != false) {
            Some(error) => return Err(said(error)),
            None if level["success"] == false => return Err(said(level)),
            None => {}
        }
    }
    Ok(payload.clone())
}

impl Client {
    pub fn new(token: String) -> Result<Self, String> {
        let parse = |name, text: &str| Url::parse(text).map_err(|error| format!("{name} is not an address: {error}"));
        let main = variable("ST4CK_MCP_URL").unwrap_or(DEFAULT_URL.into());
        let versioned = Regex::new(r"/mcp/v\d+/?(\?|$)").expect("a fixed pattern");
        let data = variable("ST4CK_MCP_DATA_URL").unwrap_or_else(|| versioned.replace(&main, "/mcp/dev/$1").into());
        Ok(Self {
            token,
            main: parse("ST4CK_MCP_URL", &main)?,
            data: parse("ST4CK_MCP_DATA_URL", &data)?,
            last_id: 0.into(),
        })
    }

    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, Failure> {
        self.call_at(&self.main, tool, arguments).await
    }

    pub async fn call_data(&self, tool: &str, arguments: Value) -> Result<Value, Failure> {
        self.call_at(&self.data, tool, arguments).await
    }

    async fn call_at(&self, url: &Url, tool: &str, arguments: Value) -> Result<Value, Failure> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        let body = json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": { "name": tool, "arguments": arguments } });
        let exchange = async {
            let request = http::client_for(url)?.post(url.clone()).bearer_auth(&self.token).timeout(PATIENCE);
            let response = request
                .header(header::ACCEPT, "application/json, text/event-stream")
                .json(&body)
                .send()
                .await
                .map_err(broken)?;
            let status = response.status();
            let is_stream = response
                .headers()
                .get(header::CONTENT_TYPE)
                .is_some_and(|it| it.as_bytes().starts_with(b"text/event-stream"));
            if is_stream && status.is_success() {
                return payload_of(&read_stream(response).await?);
            }
            let body = http::read_limited(response, MAX_REPLY_BYTES).await.map_err(broken)?.ok_or(TOO_LARGE)?;
            match text::decode(&body) {
                text if status.is_success() => {
                    payload_of(&json::parse(&text).map_err(|error| format!("the answer is unusable: {error}"))?)
                }
                text => Err(format!("HTTP {status} {text}")),
            }
        };
        let failed =
            |why: String| format!("{tool} failed: {}", text::clip(why.replace(&self.token, "********").trim(), 1000));
        exchange.await.map_err(|why| Class::McpError.because(failed(why)))
    }
}
