//! An HTTP call made from the page, so that it has the page's cookies and passes the same proxy and handlers.

use crate::{
    failure::{Class, Failure},
    page::Window,
    step::Step,
};
use kit_util::json;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::{collections::BTreeMap, time::Duration};

const BODY_LIMIT_CHARS: usize = 1 << 20;
/// So that a step with no time left can still ask once.
const SHORTEST_WAIT: Duration = Duration::from_millis(250);

/// No redirect may lead to another origin, which nobody has permitted.
const FETCH: &str = r#"async ({ request: { url, ...init }, patience, limit }) => {
  const isOwn = new URL(url).origin === origin;
  const bounds = isOwn ? { mode: "same-origin" } : { redirect: "error" };
  try {
    const reply = await fetch(url, { ...init, ...bounds, credentials: "include", cache: "no-store", signal: AbortSignal.timeout(patience) });
    const reader = reply.body?.pipeThrough(new TextDecoderStream()).getReader();
    let body = "";
    for (let piece; body.length <= limit && (piece = (await reader?.read())?.value) !== undefined; ) body += piece;
    reader?.cancel();
    return JSON.stringify({ Ok: { status: reply.status, body: body.slice(0, limit).toWellFormed(), is_cut: body.length > limit } });
  } catch (error) {
    const advice = isOwn ? "The server must be up, and must not redirect to another origin"
      : "Another origin must allow this page's calls with credentials (CORS), and must not redirect; or `navigate` to it first";
    return JSON.stringify({ Err: error.name === "TimeoutError" ? null : `${error.message}. ${advice}` });
  }
}"#;

#[derive(Serialize)]
pub struct HttpRequest<'a> {
    pub url: &'a str,
    pub method: &'a str,
    pub headers: BTreeMap<String, String>,
    pub body: Option<String>,
}

#[derive(Deserialize)]
pub struct HttpReply {
    pub status: u16,
    pub body: String,
    /// Whether the body went on past the limit.
    pub is_cut: bool,
}

impl Window {
    pub async fn request(&self, request: &HttpRequest<'_>, step: &Step<'_>) -> Result<HttpReply, Failure> {
        let name = format!("{} {}", request.method, request.url);
        let goal = format!("for {name}");
        let world = step.retry(&goal, |_| self.steady_world(None, step)).await?;
        let call = json!({ "request": request, "patience": step.remaining().max(SHORTEST_WAIT).as_millis(), "limit": BODY_LIMIT_CHARS });
        let failed = |why: &str| Class::NavigationFailed.because(format!("{name} failed: {why}"));
        let answer = match step.unless_hung(&goal, world.call(FETCH, call)).await? {
            Err(error) if error.is_document_gone() => return Err(failed("the page went away before the answer came")),
            answer => answer?,
        };
        match json::read_javascript::<Result<HttpReply, Option<String>>>(&answer).map_err(|why| failed(&why))? {
            Ok(reply) => Ok(reply),
            Err(Some(why)) => Err(failed(&why)),
            Err(None) => Err(step.gave_up(Class::Timeout, goal, "no whole answer came")),
        }
    }
}
