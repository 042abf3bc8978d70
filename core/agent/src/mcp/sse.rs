//! The HTTP+SSE transport of revision 2024-11-05: one event stream from the server, and a POST for each message to it.

use crate::MAX_REPLY_BYTES;
use futures::{StreamExt, stream::BoxStream};
use kit_util::http;
use reqwest::{
    Client, Response,
    header::{ACCEPT, HeaderMap},
};
use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage},
    transport::Transport,
};
use sse_stream::{Sse, SseStream};
use std::{
    future::ready,
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};
use tokio::time::timeout;
use url::Url;

/// A server of this transport names its endpoint at once. Any other stream may stay silent for good.
const ENDPOINT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct SseTransport {
    http: Client,
    headers: HeaderMap,
    endpoint: Url,
    events: BoxStream<'static, Sse>,
}

/// They end at a failure, and at an event that is over the limit.
fn events_of(response: Response) -> BoxStream<'static, Sse> {
    let unread = Arc::new(AtomicUsize::new(0));
    let counted = unread.clone();
    let chunks = response.bytes_stream().take_while(move |chunk| {
        ready(chunk.as_ref().is_ok_and(|it| counted.fetch_add(it.len(), Relaxed) + it.len() <= MAX_REPLY_BYTES))
    });
    let events = SseStream::from_bytes_stream(chunks).inspect(move |_| unread.store(0, Relaxed));
    events.scan((), |(), event| ready(event.ok())).fuse().boxed()
}

impl SseTransport {
    /// None if the server does not speak this transport.
    pub async fn open(http: Client, url: Url, headers: HeaderMap) -> Result<Option<Self>, String> {
        let opening = async {
            let request = http.get(url).headers(headers.clone()).header(ACCEPT, "text/event-stream");
            let response = request.send().await.ok()?;
            if matches!(response.status().as_u16(), 401 | 403) {
                return Some(Err(format!("HTTP {}", response.status())));
            }
            let base = response.url().clone();
            let mut events = events_of(response.error_for_status().ok()?);
            let first = events.next().await.filter(|event| event.event.as_deref() == Some("endpoint"))?;
            let endpoint = base.join(first.data?.trim()).ok()?;
            if endpoint.origin() != base.origin() {
                let origin = endpoint.origin().ascii_serialization();
                return Some(Err(format!("it asks for messages at another origin, {origin}")));
            }
            Some(Ok(Self { http, headers, endpoint, events }))
        };
        timeout(ENDPOINT_TIMEOUT, opening).await.ok().flatten().transpose()
    }
}

impl Transport<RoleClient> for SseTransport {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = self.http.post(self.endpoint.clone()).headers(self.headers.clone()).json(&message).send();
        async move {
            // The address holds the session's id.
            let status = sent.await.map_err(|error| io::Error::other(http::explain(&error.without_url())))?.status();
            if status.is_success() { Ok(()) } else { Err(io::Error::other(format!("HTTP {status}"))) }
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let Sse { event, data, .. } = self.events.next().await?;
            let data = data.filter(|_| event.is_none_or(|name| name == "message"));
            if let Some(message) = data.and_then(|data| serde_json::from_str(&data).ok()) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.events = futures::stream::empty().boxed();
        Ok(())
    }
}
