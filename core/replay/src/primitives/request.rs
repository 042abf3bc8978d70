use super::{
    definition::{AgentRules, Primitive, Role, Traits, Turn},
    store::as_text,
};
use crate::{secrets::Variables, verdict::is_write};
use kit_browser::{Class, Failure, HttpReply, HttpRequest, Target, Window, off_limits, origin_of};
use kit_util::{http, json, text::clip};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use ts_rs::TS;
use url::{Url, form_urlencoded};

const METHODS: [&str; 7] = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
/// A browser drops these without a word.
const RESERVED_HEADERS: [&str; 5] = ["cookie", "host", "origin", "referer", "content-length"];
/// Parts of the names of headers that carry a key.
const KEY_HEADERS: [&str; 5] = ["authorization", "key", "token", "secret", "password"];
/// The same for the fields of a body or a query, where a plain `key` is most often data.
const KEY_FIELDS: [&str; 5] = ["password", "passwd", "secret", "token", "apikey"];
const SHORTEST_KEY: usize = 6;
const SHOWN_CHARS: usize = 2000;

/// Make an HTTP call with the page's cookies, to set up, clean up or check. 400 or more fails, unless it is `status`.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Request {
    url: String,
    method: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    /// JSON is sent as JSON.
    #[schemars(with = "Option<String>")]
    #[ts(type = "unknown", optional)]
    body: Option<Value>,
    status: Option<u16>,
    /// Keeps the reply as {{var.NAME}}.
    store: Option<String>,
    /// The part of a JSON reply to keep, such as items.0.id.
    pick: Option<String>,
}

impl Primitive for Request {
    const NAME: &'static str = "request";
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> =
        Some("it takes `url`, `method`, `headers`, `body`, `status`, `store` and `pick`");

    fn words(&self, _: &Target) -> String {
        format!("request {} {}", self.method(), self.url)
    }

    fn traits(&self) -> Traits {
        let reading = if self.status.is_some() { Role::Asserts } else { Role::Waits };
        Traits { permits_itself: true, ..Traits::of(if is_write(&self.method()) { Role::Acts } else { reading }) }
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        let method = self.method();
        if !METHODS.contains(&method.as_str()) {
            return Err(format!("`method` must be one of {}", METHODS.join(", ")));
        } else if self.body.is_some() && !is_write(&method) {
            return Err(format!("a {method} has no `body`; give a `method` such as POST"));
        } else if matches!(self.status, Some(301..=303 | 307 | 308)) {
            return Err("redirects are followed, so give the `status` of the last reply".into());
        } else if self.pick.is_some() && self.store.is_none() {
            return Err("`pick` needs `store`, the name to keep it under".into());
        }
        for (name, value) in self.headers.iter().flatten() {
            http::header(name, value)?;
            if RESERVED_HEADERS.contains(&name.to_lowercase().as_str()) {
                return Err(format!("the browser sets the header {name:?} itself; leave it out"));
            }
        }
        self.store.as_deref().map_or(Ok(()), Variables::check_name)
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        let origin = origin_of(&self.address(rules.window)?);
        if rules.window.admits(&origin) { Ok(()) } else { Err(off_limits(&origin)) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let (url, method) = (self.address(turn.window)?, self.method());
        turn.permit()(turn.outcome.origin.insert(origin_of(&url)))?;
        let body = self.body.as_ref().and_then(as_text);
        turn.outcome.passwords.extend(self.keys(&url, body.as_deref().unwrap_or_default()));
        let mut headers = self.headers.clone().unwrap_or_default();
        let is_json = |text: &String| text.trim_start().starts_with(['{', '[']) && json::parse::<Value>(text).is_ok();
        if body.as_ref().is_some_and(is_json) && !headers.keys().any(|it| it.eq_ignore_ascii_case("content-type")) {
            headers.insert("content-type".into(), "application/json".into());
        }
        let request = HttpRequest { url: url.as_str(), method: &method, headers, body };
        let reply = turn.window.request(&request, turn.step).await?;

        let (status, shown) = (reply.status, clip(&reply.body, SHOWN_CHARS));
        turn.outcome.value = Some(json!({ "status": status, "body": shown }));
        let complaint = match self.status {
            Some(expected) if expected != status => format!("not {expected}"),
            None if status >= 400 => "which fails unless it is given as `status`".into(),
            _ => return self.store.as_ref().map_or(Ok(()), |name| turn.host.store(name, self.picked(&reply)?)),
        };
        Err(Class::CheckFailed.because(format!("{method} {url} got {status}, {complaint}: {}", clip(&shown, 300))))
    }
}

fn add_text_fields(tree: &Value, fields: &mut Vec<(String, String)>) {
    let named = tree.as_object().into_iter().flatten();
    fields.extend(named.clone().filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))));
    named
        .map(|(_, value)| value)
        .chain(tree.as_array().into_iter().flatten())
        .for_each(|it| add_text_fields(it, fields));
}

impl Request {
    fn method(&self) -> String {
        self.method.as_deref().unwrap_or("GET").to_uppercase()
    }

    fn address(&self, window: &Window) -> Result<Url, Failure> {
        let url = window.resolve(&self.url)?;
        let is_plain = url.scheme().starts_with("http") && url.username().is_empty() && url.password().is_none();
        let advice = "`request` takes an http or https address with no credentials; those go in `headers`";
        if is_plain { Ok(url) } else { Err(Class::InvalidCommand.because(advice)) }
    }

    /// These are treated as passwords are.
    fn keys(&self, url: &Url, body: &str) -> Vec<String> {
        let has = |name: &str, parts: [&str; 5]| {
            let name = name.to_lowercase().replace(['-', '_'], "");
            parts.iter().any(|part| name.contains(part))
        };
        let headers = self.headers.clone().into_iter().flatten().filter(|(name, _)| has(name, KEY_HEADERS));
        let mut fields: Vec<_> = url.query_pairs().into_owned().collect();
        match json::parse::<Value>(body) {
            Ok(tree) => add_text_fields(&tree, &mut fields),
            Err(_) => fields.extend(form_urlencoded::parse(body.as_bytes()).into_owned()),
        }
        let values = headers.chain(fields.into_iter().filter(|(name, _)| has(name, KEY_FIELDS)));
        values.map(|(_, value)| value).filter(|value| value.len() >= SHORTEST_KEY).collect()
    }

    fn picked(&self, reply: &HttpReply) -> Result<String, Failure> {
        if reply.is_cut {
            return Err(Class::CheckFailed.because("The reply is too long to store; ask for less"));
        }
        let Some(path) = &self.pick else { return Ok(reply.body.trim().into()) };
        let tree = json::parse::<Value>(&reply.body).ok();
        let found = tree.as_ref().and_then(|tree| tree.pointer(&format!("/{}", path.replace('.', "/"))));
        let lacking = || format!("The reply is not JSON with a value at {path:?}: {}", clip(&reply.body, 300));
        found.and_then(as_text).ok_or_else(|| Class::CheckFailed.because(lacking()))
    }
}
