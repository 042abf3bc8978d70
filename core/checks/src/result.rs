use crate::{
    Call, Input, Outcome, Returned,
    secrets::{Secrets, SeenSecrets},
};
use kit_report::{Case, Evidence, Status, Subject, without_terminal_codes};
use kit_util::json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};
use serde_with::skip_serializing_none;
use std::{
    hash::{DefaultHasher, Hash, Hasher},
    mem::take,
    time::Duration,
};
use ts_rs::TS;

#[skip_serializing_none]
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct RunnerResult {
    /// The label that the runner chose, else its name.
    pub name: String,
    pub status: Status,
    #[schemars(with = "Option<Value>")]
    #[ts(optional, type = "unknown")]
    pub details: Option<Box<RawValue>>,
    pub error_message: Option<String>,
    /// The `file:line` at which the runner threw.
    pub location: Option<String>,
    #[serde(default)]
    pub duration_ms: u64,
    /// How many times it ran, where retries were allowed.
    pub attempts: Option<u32>,
    pub evidence: Option<Box<Evidence>>,
}

/// One result per runner, in the order asked for.
#[skip_serializing_none]
#[derive(Debug, Deserialize, Serialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ExecuteResponse", extend("required" = ["runId", "results"]))]
#[ts(optional_fields)]
pub struct Report {
    pub region: Option<String>,
    pub run_id: Option<String>,
    pub results: Vec<RunnerResult>,
}

impl RunnerResult {
    pub fn error(name: &str, message: impl ToString) -> Self {
        let error_message = Some(message.to_string());
        Self {
            name: name.into(),
            status: Status::Error,
            details: None,
            error_message,
            location: None,
            duration_ms: 0,
            attempts: None,
            evidence: None,
        }
    }

    /// Every result of a run is made here, and so masked here.
    pub(crate) fn new(call: &Call, outcome: Outcome, took: Duration) -> Self {
        let (runner, mut seen, mut shown_text) = (call.name, None, None);
        let mut result = match outcome {
            Outcome::Returned(mut returned) => {
                (seen, shown_text) = (returned.secrets.take(), returned.shown_text.take());
                Self::of_returned(runner, *returned)
            }
            Outcome::Threw(message) => Self::error(runner, message),
            Outcome::NotAnObject(kind) => {
                Self::error(runner, format!("Runner \"{runner}\" returned {kind}, not a result object with a status"))
            }
        };
        // Before masking, since a coloured difference may cut a secret in two.
        result.error_message = result.error_message.map(without_terminal_codes);
        result.hide(&Secrets::of_run(call.input, seen.unwrap_or_default()), runner, shown_text);
        result.evidence.iter_mut().for_each(|evidence| evidence.bound());
        // A stranger is not shown the server's files.
        result.location.take_if(|_| call.proxy.is_some());
        Self { duration_ms: (took.as_secs_f64() * 1000.0).round() as u64, ..result }
    }

    /// `shown_text` is what the page showed when its picture was taken.
    fn hide(&mut self, secrets: &Secrets, runner: &str, shown_text: Option<String>) {
        if secrets.is_empty() {
            return;
        }
        let hide = |text: &mut String| *text = secrets.hidden(take(text));
        // The runner's own name is how its caller finds the self.
        if self.name != runner {
            hide(&mut self.name);
        }
        self.error_message.iter_mut().for_each(hide);
        let details = self.details.take().map(|raw| secrets.hidden_in_json(raw.get().into()));
        self.details = details.and_then(|text| RawValue::from_string(text).ok());
        if let Some(evidence) = &mut self.evidence {
            let mut texts = shown_text.iter().chain(&evidence.scene.page_text);
            if texts.any(|text| secrets.hidden(text.clone()) != *text) {
                evidence.pictures().for_each(|picture| *picture = None);
            }
            evidence.texts().for_each(|text| secrets.hide_though_cut(text));
        }
    }

    fn of_returned(runner: &str, returned: Returned) -> Self {
        let name = returned.name.filter(|name| !name.is_empty()).unwrap_or_else(|| runner.into());
        let Ok(status) = Status::deserialize(&returned.status) else {
            let expected = r#"expected "pass", "fail" or "error""#;
            let problem = format!("Runner \"{runner}\" returned the unknown status {}: {expected}", returned.status);
            return Self::error(&name, problem);
        };
        let details = match returned.unserialisable {
            Some(why) => Err(why),
            None => returned.details.map(RawValue::from_string).transpose().map_err(|error| error.to_string()),
        };
        match details {
            Ok(details) => Self {
                name,
                status,
                details,
                error_message: returned.error_message,
                location: returned.location,
                duration_ms: 0,
                attempts: None,
                evidence: returned.evidence.and_then(|it| json::decode(*it).ok()),
            },
            Err(why) => {
                Self::error(&name, format!("Runner \"{runner}\" returned details that cannot be serialised: {why}"))
            }
        }
    }
}

impl From<RunnerResult> for Case {
    fn from(result: RunnerResult) -> Self {
        let RunnerResult { name, status, details, error_message, location, duration_ms, attempts, evidence } = result;
        // What is too large or deep for a tree is shown as text.
        let details = details.map(|raw| json::parse(raw.get()).unwrap_or_else(|_| raw.get().into()));
        Self {
            name,
            attempts,
            location,
            status,
            duration_ms,
            message: error_message,
            details,
            evidence: evidence.map(|it| *it),
            ..Case::default()
        }
    }
}

/// What a report knows a runner's row by. The order of the input's keys does not count.
pub fn subject_of(runner: &str, input: &Input) -> Subject {
    let mut digest = DefaultHasher::new();
    match serde_json::from_str::<Value>(input.text()) {
        Ok(mut tree) => {
            tree.sort_all_objects();
            tree.to_string().hash(&mut digest);
        }
        Err(_) => input.text().hash(&mut digest),
    }
    let url = input.url().map(|url| Secrets::of_run(input, SeenSecrets::default()).hidden(url.into()));
    Subject { runner: runner.into(), url, input_digest: Some(digest.finish().to_string()) }
}
