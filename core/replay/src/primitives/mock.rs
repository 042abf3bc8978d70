use super::definition::{AgentRules, Primitive, Role, Traits, Turn};
use kit_browser::{Failure, MockReply, Target, UrlPattern};
use schemars::JsonSchema;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use ts_rs::TS;

/// From now on, answer requests to `url` (a glob) in the server's place, or `abort` them.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Mock {
    url: UrlPattern,
    method: Option<String>,
    status: Option<u16>,
    #[schemars(with = "Option<String>")]
    #[ts(optional, type = "unknown")]
    body: Option<Value>,
    #[schemars(skip)]
    content_type: Option<String>,
    abort: Option<bool>,
}

impl Primitive for Mock {
    const NAME: &'static str = "mock";
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> =
        Some("it takes `url`, `method`, `status`, `body`, `content_type` and `abort`");

    fn words(&self, _: &Target) -> String {
        match self.aborts() {
            true => format!("fail requests to {}", self.url),
            false => format!("answer requests to {} with a mock {}", self.url, self.status.unwrap_or(200)),
        }
    }

    /// It does nothing to the page, so no request is its effect.
    fn traits(&self) -> Traits {
        Traits::of(Role::Waits)
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        if self.aborts() && (self.status.is_some() || self.body.is_some()) {
            Err("an aborted request has no `status` or `body`; leave out one or the other".into())
        } else if self.status.is_some_and(|status| !(200..600).contains(&status)) {
            Err("`status` is from 200 to 599".into())
        } else if self.content_type.as_ref().is_some_and(|it| !it.bytes().all(|byte| (b' '..=b'~').contains(&byte))) {
            Err("`content_type` must be a media type, such as text/csv".into())
        } else {
            Ok(())
        }
    }

    /// A body may hold a script.
    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        if self.body.is_some() { rules.vet_script() } else { Ok(()) }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let origin = turn.outcome.origin.clone().filter(|_| turn.action.has_secret);
        let reply = (!self.aborts()).then(|| self.reply());
        turn.window.mock(kit_browser::Mock { url: self.url.clone(), method: self.method.clone(), reply, origin }).await;
        Ok(())
    }
}

impl Mock {
    fn aborts(&self) -> bool {
        self.abort == Some(true)
    }

    fn reply(&self) -> MockReply {
        let body = match &self.body {
            None => String::new(),
            Some(Value::String(text)) => text.clone(),
            Some(data) => data.to_string(),
        };
        let implied = match body.trim_start() {
            text if serde_json::from_str::<IgnoredAny>(text).is_ok() => "application/json",
            text if text.starts_with('<') => "text/html; charset=utf-8",
            _ => "text/plain; charset=utf-8",
        };
        let content_type = self.content_type.as_deref().unwrap_or(implied).into();
        MockReply { status: self.status.unwrap_or(200), content_type, body }
    }
}
