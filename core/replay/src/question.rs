//! Asks the parent for a judgement, and checks its answer.

use crate::{
    pause::abort_reason,
    perform::{Outcome, Performer},
    protocol::{Envelope, Request},
};
use kit_browser::{Class, Failure, Step, Target, Window};
use kit_common::{id, json, schema::Validator, text::clip};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use serde_with::skip_serializing_none;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Check { assertion: String },
    See { question: String },
    Extract { schema: Schema, hint: Option<String> },
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Value")]
pub struct Schema(Value, Validator);

impl TryFrom<Value> for Schema {
    type Error = String;

    fn try_from(schema: Value) -> Result<Self, String> {
        Validator::new(&schema).map(|validator| Self(schema, validator))
    }
}

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass,
    Fail,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize)]
struct Judgement {
    verdict: Verdict,
    reasoning: String,
    actionable_hint: Option<String>,
}

impl Question {
    fn kind(&self) -> (&'static str, Class) {
        match self {
            Self::Check { .. } => ("check_response", Class::CheckProtocolError),
            Self::See { .. } => ("see_response", Class::SeeProtocolError),
            Self::Extract { .. } => ("extract_response", Class::ExtractProtocolError),
        }
    }

    fn accept(
        &self,
        line: Option<Result<String, String>>,
        request_id: &str,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let (expected, class) = self.kind();
        let bad = |why: String| class.because(format!("Expected a {expected}, but {}", clip(&why, 300)));
        let line = line.unwrap_or(Err("the input ended".into())).map_err(bad)?;
        let answer: Value = json::parse(&line).map_err(|error| bad(error.problem))?;
        match answer["type"].as_str().or(answer["op"].as_str()) {
            Some("abort") => return Err(Class::PauseAborted.because(abort_reason(&answer))),
            Some(kind) if kind == expected => {}
            Some(other) => return Err(bad(format!("got {other:?}"))),
            None => return Err(bad("the answer has no `type`".into())),
        }
        if !answer["request_id"].is_null() && answer["request_id"] != request_id {
            return Err(bad(format!("the answer is to request {}, not {request_id}", answer["request_id"])));
        }
        match self {
            Self::Check { assertion } => {
                let judgement: Judgement = json::decode(answer).map_err(bad)?;
                outcome.value = Some(json!(judgement));
                if judgement.verdict == Verdict::Fail {
                    return Err(
                        Class::CheckFailed.because(format!("{assertion:?} does not hold: {}", judgement.reasoning))
                    );
                }
            }
            Self::See { .. } => {
                outcome.value =
                    Some(answer["answer"].as_str().ok_or_else(|| bad("its `answer` is no string".into()))?.into())
            }
            Self::Extract { schema, .. } => {
                let data = answer.get("data").ok_or_else(|| bad("it has no `data`".into()))?;
                let violations = schema.1.violations(data);
                if !violations.is_empty() {
                    let detail = format!("The data does not fit the schema: {}", violations.join("; "));
                    return Err(Class::ExtractValidationFailed.because(clip(&detail, 2000)));
                }
                outcome.value = Some(data.clone());
            }
        }
        Ok(())
    }
}

impl Performer<'_> {
    /// Waits for the parent without a time limit.
    pub async fn ask(
        &self,
        window: &Window,
        question: &Question,
        step: &Step<'_>,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let _parent = if self.has_parent { None } else { Some(self.console.engage_parent().await?) };
        let snapshot = window.snapshot(&Target::default(), &Step::new(step.timeout())).await?;
        let request_id = id::short("req");
        let request = Request { request_id: request_id.clone(), page_url: window.url()?, snapshot };
        self.send(match question {
            Question::Check { assertion } => Envelope::CheckRequest { assertion: assertion.clone(), request },
            Question::See { question } => Envelope::SeeRequest { question: question.clone(), request },
            Question::Extract { schema, hint } => {
                Envelope::ExtractRequest { schema: schema.0.clone(), hint: hint.clone(), request }
            }
        })
        .await;
        let accepted = question.accept(self.console.read_line().await, &request_id, outcome);
        accepted.inspect_err(|failure| self.console.note_if_aborted(failure))
    }
}
