//! Sends one request, and reads its reply within the limits of time and size.

use super::{
    draft::{Draft, Parsed, Progress, vendor_fault},
    vendor::Format,
};
use crate::{
    MAX_REPLY_BYTES, ModelFault,
    model::{Delta, OnDelta, Prompt},
    retry::asked_wait,
};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use kit_util::{http, json, text};
use reqwest::{
    RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::Value;
use sse_stream::SseStream;
use std::{collections::HashMap, pin::pin, time::Duration};
use tokio::time::timeout;
use tokio_util::bytes::Bytes;
use url::Url;

/// An agent's `options` cannot take over what the loop depends on.
const RESERVED_FIELDS: [&str; 4] = ["model", "messages", "contents", "stream"];

pub struct Endpoint {
    pub format: &'static dyn Format,
    pub base_url: String,
    pub key: Option<String>,
    pub headers: HashMap<String, String>,
    pub idle_timeout: Duration,
}

fn merge(into: &mut Value, from: &Value) {
    match from {
        Value::Object(fields) if into.is_object() => {
            for (key, value) in fields {
                merge(&mut into[key], value);
            }
        }
        other => *into = other.clone(),
    }
}

fn network_fault(error: reqwest::Error) -> ModelFault {
    ModelFault::transient(http::explain(&error.without_url()))
}

impl Endpoint {
    fn timed_out(&self) -> ModelFault {
        ModelFault::transient(format!("timed out: nothing was heard for {} ms", self.idle_timeout.as_millis()))
    }

    fn request(&self, prompt: &Prompt, is_streamed: bool) -> Parsed<RequestBuilder> {
        let bad_url = || ModelFault::new("the base URL is not an absolute http or https URL");
        let mut url = Url::parse(&self.base_url).map_err(|_| bad_url())?;
        let (segments, query) = self.format.path(&prompt.model.name, is_streamed);
        url.path_segments_mut().map_err(|()| bad_url())?.pop_if_empty().extend(segments);
        if let Some((name, value)) = query.and_then(|pair| pair.split_once('=')) {
            url.query_pairs_mut().append_pair(name, value);
        }

        let mut headers = HeaderMap::new();
        let own = self.format.headers(self.key.as_deref());
        let own = own.iter().map(|(name, value)| (*name, value.as_str())).chain([("content-type", "application/json")]);
        for (name, value) in own.chain(self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))) {
            let (name, value) = http::header(name, value).map_err(ModelFault::new)?;
            headers.insert(name, value);
        }

        let mut body = self.format.body(prompt, is_streamed);
        let options = prompt.model.options.iter().flatten().filter(|(key, _)| !RESERVED_FIELDS.contains(&key.as_str()));
        for (key, value) in options {
            match (&mut body[key], value) {
                // A vendor's own tools, such as its web search, join the agent's.
                (Value::Array(tools), Value::Array(more)) if key == "tools" => tools.extend(more.iter().cloned()),
                (field, value) => merge(field, value),
            }
        }
        Ok(http::client_for(&url).map_err(ModelFault::new)?.post(url).headers(headers).body(json::to_string(&body)))
    }

    fn chunks(&self, response: Response) -> impl Stream<Item = Parsed<Bytes>> {
        stream::try_unfold((response, 0), move |(mut response, size)| async move {
            let chunk = timeout(self.idle_timeout, response.chunk())
                .await
                .map_err(|_| self.timed_out())?
                .map_err(network_fault)?;
            let size = size + chunk.as_ref().map_or(0, Bytes::len);
            if size > MAX_REPLY_BYTES {
                return Err(ModelFault::new(format!("the reply is over the limit of {} MiB", MAX_REPLY_BYTES >> 20)));
            }
            Ok(chunk.map(|chunk| (chunk, (response, size))))
        })
    }

    async fn whole(&self, response: Response) -> Parsed<String> {
        Ok(text::decode(&self.chunks(response).try_collect::<Vec<_>>().await?.concat()).into())
    }

    pub async fn exchange(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Parsed<Draft> {
        let sent = self.request(prompt, on_delta.is_some())?.send();
        let response = timeout(self.idle_timeout, sent).await.map_err(|_| self.timed_out())?.map_err(network_fault)?;
        let status = response.status();
        tracing::debug!(model = %prompt.model, status = status.as_u16(), "the vendor answered");
        if !status.is_success() {
            let asked = asked_wait(|name| response.headers().get(name)?.to_str().ok());
            let said = self.whole(response).await.unwrap_or_else(|fault| fault.message);
            let body = serde_json::from_str(&said).unwrap_or(Value::String(said));
            let body = body.get(0).unwrap_or(&body);
            let fault = vendor_fault(body.get("error").unwrap_or(body), Some(status.as_u16()));
            return Err(ModelFault { retry_after_ms: asked.or(fault.retry_after_ms), ..fault });
        }

        let mut draft = Draft::default();
        let is_json =
            response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        match on_delta {
            Some(on_delta) if !is_json => {
                let read = read_stream(self.format, self.chunks(response), &mut draft, on_delta).await;
                let partial_text = Some(&draft.text).filter(|text| !text.is_empty());
                read.map_err(|fault| ModelFault { partial_text: partial_text.cloned(), ..fault })?;
            }
            _ => {
                self.format.read_reply(&self.whole(response).await?, &mut draft)?;
                on_delta.inspect(|on_delta| on_delta(Delta::Text { text: &draft.text }));
            }
        }
        Ok(draft)
    }

    pub fn redact(&self, fault: ModelFault) -> ModelFault {
        let message = http::redact(fault.message, self.key.iter().chain(self.headers.values()).map(String::as_str));
        ModelFault { message: text::clip(&message, 2000).into(), ..fault }
    }
}

async fn read_stream(
    format: &dyn Format,
    chunks: impl Stream<Item = Parsed<Bytes>>,
    draft: &mut Draft,
    on_delta: OnDelta<'_>,
) -> Parsed {
    let mut events = pin!(SseStream::from_bytes_stream(chunks));
    while let Some(event) = events.next().await {
        let event = event.map_err(|error| match error {
            sse_stream::Error::Body(fault) => fault.downcast().map_or_else(ModelFault::transient, |fault| *fault),
            other => ModelFault::new(format!("the reply is not an event stream: {other}")),
        })?;
        let Some(data) = event.data.filter(|data| !data.is_empty()) else { continue };
        let shown = draft.text.len();
        format.read_event(&data, draft)?;
        if draft.text.len() > shown {
            on_delta(Delta::Text { text: &draft.text[shown..] });
        }
        if draft.progress == Progress::Closed {
            break;
        }
    }
    if draft.progress == Progress::Partial { Err(ModelFault::transient("the stream was cut short")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{anthropic, google, openai},
        *,
    };
    use futures::executor::block_on;
    use proptest::prelude::*;

    const STREAMS: [(&dyn Format, &[&str]); 3] = [
        (
            openai::VENDOR.format,
            &[
                r#"{"choices":[{"delta":{"content":"né😀"}}]}"#,
                r#"{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"n\""}}]}}]}"#,
                r#"{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":1}"}}]},"finish_reason":"tool_calls"}]}"#,
                "[DONE]",
            ],
        ),
        (
            anthropic::VENDOR.format,
            &[
                r#"{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}"#,
                r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"né😀"}}"#,
                r#"{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}"#,
                r#"{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"n\":1}"}}"#,
                r#"{"type":"message_stop"}"#,
            ],
        ),
        (
            google::VENDOR.format,
            &[
                r#"{"candidates":[{"content":{"parts":[{"text":"né😀"}]}}]}"#,
                r#"{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{"n":1}}}]},"finishReason":"STOP"}]}"#,
            ],
        ),
    ];

    proptest! {
        #[test]
        fn a_stream_reads_the_same_however_it_is_split_and_fails_wherever_it_is_cut(
            vendor in 0..3_usize, size in 1..40_usize, cut: prop::sample::Index, end in "\r\n|\n",
        ) {
            let (format, events) = STREAMS[vendor];
            let bytes: String = events.iter().map(|data| format!("data: {data}{end}{end}")).collect();
            let read = |bytes: &[u8]| {
                let (chunks, mut draft) = (bytes.chunks(size).map(|it| Ok(Bytes::copy_from_slice(it))), Draft::default());
                block_on(read_stream(format, stream::iter(chunks), &mut draft, &|_| {})).map(|()| draft.finish())
            };
            let reply = read(bytes.as_bytes()).unwrap();
            prop_assert_eq!((&*reply.text, &*reply.finish_reason), ("né😀", "tool-calls"));
            prop_assert_eq!(reply.tool_calls.unwrap()[0].args.to_string(), r#"{"n":1}"#);
            prop_assert!(read(&bytes.as_bytes()[..cut.index(bytes.len() - 1)]).is_err());
        }
    }
}
