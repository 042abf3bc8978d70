//! Sends a request, and reads its reply within the limits of time and size.

use super::{
    draft::{Draft, Parsed, Progress, vendor_fault},
    vendor::Format,
};
use crate::{
    MAX_REPLY_BYTES, ModelFault,
    model::{ModelMessage, OnDelta, Prompt},
    records::Role,
    retry::{asked_retry, asked_wait},
};
use futures::{Stream, StreamExt, TryStreamExt, stream};
use kit_util::{http, text};
use reqwest::{
    RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::Value;
use sse_stream::SseStream;
use std::{borrow::Cow, collections::HashMap, pin::pin, time::Duration};
use tokio::time::timeout;
use tokio_util::bytes::Bytes;
use url::Url;

const MAX_PAUSES: usize = 10;

pub struct Endpoint {
    pub format: Box<dyn Format>,
    pub base_url: Url,
    pub key: Option<String>,
    pub headers: HashMap<String, String>,
    pub idle_timeout: Duration,
}

pub fn bad_url() -> ModelFault {
    ModelFault::new("the base URL is not an absolute http or https URL")
}

fn network_fault(error: reqwest::Error) -> ModelFault {
    ModelFault::transient(http::explain(&error.without_url()))
}

impl Endpoint {
    fn timed_out(&self) -> ModelFault {
        ModelFault::transient(format!("timed out: nothing was heard for {} ms", self.idle_timeout.as_millis()))
    }

    fn request(&self, prompt: &Prompt, is_streamed: bool) -> Parsed<RequestBuilder> {
        let mut url = self.base_url.clone();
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
        if let Some(options) = &prompt.model.options {
            self.format.add_options(&mut body, options);
        }
        let client = http::client_for(&url).map_err(ModelFault::new)?;
        Ok(client.post(url).headers(headers).body(self.format.write(&body, prompt)))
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

    /// One turn of the model, which takes more than one request if the vendor pauses it.
    pub async fn turn(&self, prompt: &Prompt, on_delta: Option<OnDelta<'_>>) -> Parsed<Draft> {
        let mut draft = Draft::new(prompt.output_schema.is_some());
        match self.read_turn(prompt, &mut draft, on_delta).await {
            Ok(()) => Ok(draft),
            Err(fault) => Err(ModelFault { partial_text: Some(draft.text).filter(|text| !text.is_empty()), ..fault }),
        }
    }

    async fn read_turn(&self, prompt: &Prompt, draft: &mut Draft, on_delta: Option<OnDelta<'_>>) -> Parsed {
        let mut sent = Cow::Borrowed(prompt);
        for _ in 0..=MAX_PAUSES {
            self.exchange(&sent, draft, on_delta).await?;
            if !draft.is_paused || !draft.calls.is_empty() {
                return Ok(());
            }
            draft.resume();
            let provider_data = Some(draft.provider_data.clone());
            let messages = &mut sent.to_mut().messages;
            messages.truncate(prompt.messages.len());
            messages.push(ModelMessage { provider_data, ..ModelMessage::new(Role::Assistant, "") });
        }
        Err(ModelFault::new(format!("the turn was still paused after it was continued {MAX_PAUSES} times")))
    }

    async fn exchange(&self, prompt: &Prompt, draft: &mut Draft, on_delta: Option<OnDelta<'_>>) -> Parsed {
        let sent = self.request(prompt, on_delta.is_some())?.send();
        let response = timeout(self.idle_timeout, sent).await.map_err(|_| self.timed_out())?.map_err(network_fault)?;
        let status = response.status();
        tracing::debug!(model = %prompt.model, status = status.as_u16(), "the vendor answered");
        if !status.is_success() {
            let header = |name: &str| response.headers().get(name)?.to_str().ok();
            let (asked, should_retry) = (asked_wait(header), asked_retry(header));
            let said = self.whole(response).await.unwrap_or_else(|fault| fault.message);
            let body = serde_json::from_str(&said).unwrap_or(Value::String(said));
            let body = body.get(0).unwrap_or(&body);
            let fault = vendor_fault(body.get("error").unwrap_or(body), Some(status.as_u16()));
            return Err(ModelFault { retry_after_ms: asked.or(fault.retry_after_ms), should_retry, ..fault });
        }

        let is_json =
            response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        match on_delta {
            Some(on_delta) if !is_json => read_stream(&*self.format, self.chunks(response), draft, on_delta).await?,
            _ => {
                self.format.read_reply(&self.whole(response).await?, draft)?;
                if let Some(on_delta) = on_delta {
                    draft.show(on_delta);
                }
            }
        }
        Ok(())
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
        format.read_event(&data, draft)?;
        draft.show(on_delta);
        if draft.progress == Progress::Closed {
            break;
        }
    }
    if draft.progress == Progress::Partial { Err(ModelFault::transient("the stream was cut short")) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use super::{
        super::{
            anthropic, google, openai,
            vendor::{OpenAiApi, Route, Vendor},
        },
        *,
    };
    use crate::definition::ModelConfig;
    use futures::executor::block_on;
    use proptest::prelude::*;

    const STREAMS: [(Vendor, Option<OpenAiApi>, &[&str]); 4] = [
        (
            openai::VENDOR,
            Some(OpenAiApi::Responses),
            &[
                r#"{"type":"response.output_text.delta","delta":"né😀"}"#,
                r#"{"type":"response.output_item.added","output_index":1,"item":{"type":"function_call","call_id":"a","name":"f"}}"#,
                r#"{"type":"response.function_call_arguments.delta","output_index":1,"delta":"{\"n\":1}"}"#,
                r#"{"type":"response.completed","response":{"status":"completed","output":[]}}"#,
            ],
        ),
        (
            openai::VENDOR,
            None,
            &[
                r#"{"choices":[{"delta":{"content":"né😀"}}]}"#,
                r#"{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"f","arguments":"{\"n\""}}]}}]}"#,
                r#"{"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":1}"}}]},"finish_reason":"tool_calls"}]}"#,
                "[DONE]",
            ],
        ),
        (
            anthropic::VENDOR,
            None,
            &[
                r#"{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}"#,
                r#"{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"né😀"}}"#,
                r#"{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}"#,
                r#"{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"n\":1}"}}"#,
                r#"{"type":"message_stop"}"#,
            ],
        ),
        (
            google::VENDOR,
            None,
            &[
                r#"{"candidates":[{"content":{"parts":[{"text":"né😀"}]}}]}"#,
                r#"{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","args":{"n":1}}}]},"finishReason":"STOP"}]}"#,
            ],
        ),
    ];

    proptest! {
        #[test]
        fn a_stream_reads_the_same_however_it_is_split_and_fails_wherever_it_is_cut(
            vendor in 0..4_usize, size in 1..40_usize, cut: prop::sample::Index, end in "\r\n|\n",
        ) {
            let (vendor, api, events) = &STREAMS[vendor];
            let format = (vendor.format)(&Route { model: &ModelConfig::default(), host: "localhost", api: *api });
            let bytes: String = events.iter().map(|data| format!("data: {data}{end}{end}")).collect();
            let read = |bytes: &[u8]| {
                let (chunks, mut draft) = (bytes.chunks(size).map(|it| Ok(Bytes::copy_from_slice(it))), Draft::default());
                block_on(read_stream(&*format, stream::iter(chunks), &mut draft, &|_| {})).map(|()| draft.finish())
            };
            let reply = read(bytes.as_bytes()).unwrap();
            prop_assert_eq!((&*reply.text, &*reply.finish_reason), ("né😀", "tool-calls"));
            prop_assert_eq!(reply.tool_calls.unwrap()[0].args.to_string(), r#"{"n":1}"#);
            prop_assert!(read(&bytes.as_bytes()[..cut.index(bytes.len() - 1)]).is_err());
        }
    }
}
