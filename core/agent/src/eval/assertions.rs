use super::{Answer, AssertionResult, EvalAssertion, Evaluation};
use crate::records::ToolCallRecord;
use kit_util::{json, pattern::Pattern, schema::Validator, text};
use serde::Deserialize;
use serde_json::Value;
use tokio::task::spawn_blocking;

/// An error is an assertion that could not be made, which fails with score 0.
type Verdict = Result<AssertionResult, String>;

impl AssertionResult {
    pub(super) fn failed(kind: &str, reason: impl ToString) -> Self {
        Self { r#type: kind.into(), passed: false, score: Some(0.0), reason: Some(reason.to_string()) }
    }

    pub(super) fn only_ran() -> Self {
        let reason = "The agent answered. The case checks nothing else";
        Self { r#type: "ran".into(), passed: true, score: Some(1.0), reason: Some(reason.into()) }
    }
}

fn holds(passed: bool, otherwise: impl FnOnce() -> String) -> AssertionResult {
    AssertionResult { r#type: String::new(), passed, score: Some(passed.into()), reason: (!passed).then(otherwise) }
}

/// On another thread, since a task must not block.
async fn matches_pattern(source: &str, output: &str) -> Result<bool, String> {
    let (source, output) = (source.to_owned(), output.to_owned());
    let search = move || {
        let pattern = Pattern::ignoring_case(&source).map_err(|error| format!("Invalid regex: {error}"))?;
        pattern.is_match(&output).map_err(|error| format!("The regex {error}"))
    };
    spawn_blocking(search).await.map_err(|error| error.to_string())?
}

fn matches_schema(output: &str, schema: &Value) -> Verdict {
    let written =
        schema.as_str().map(json::parse::<Value>).transpose().map_err(|error| format!("The schema: {error}"))?;
    let validator = Validator::new(written.as_ref().unwrap_or(schema))?;
    let output =
        json::parse(text::without_fence(output)).map_err(|error| format!("The output is not valid JSON ({error})"))?;
    let violations = validator.violations(&output);
    Ok(holds(violations.is_empty(), || violations.join("; ")))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ExpectedCall {
    name: String,
    args: Option<Value>,
    times: Option<usize>,
}

/// Objects may have more keys than are expected, at any depth.
fn is_within(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(wanted), Value::Object(given)) => {
            wanted.iter().all(|(key, it)| given.get(key).is_some_and(|own| is_within(it, own)))
        }
        (Value::Array(wanted), Value::Array(given)) => {
            wanted.len() == given.len() && wanted.iter().zip(given).all(|(a, b)| is_within(a, b))
        }
        (Value::Number(wanted), Value::Number(given)) => wanted.as_f64() == given.as_f64(),
        _ => expected == actual,
    }
}

fn describe_call(call: &ToolCallRecord) -> String {
    let failure = call.error.as_ref().map(|error| format!(" (failed: {error})")).unwrap_or_default();
    format!("{}({}){failure}", call.name, call.input)
}

/// A call that `name` is a misspelling of, or lacks the MCP prefix of.
fn near_miss<'a>(name: &str, calls: &'a [ToolCallRecord]) -> Option<&'a str> {
    let mut others = calls.iter().map(|call| &*call.name).filter(|other| *other != name);
    others.find(|other| text::nearest(name, [*other, other.rsplit("__").next().unwrap_or(other)]).is_some())
}

fn called(value: &Value, calls: &[ToolCallRecord], is_wanted: bool) -> Verdict {
    let by_name = |name: &str| Ok(ExpectedCall { name: name.into(), args: None, times: None });
    let expected: ExpectedCall = value.as_str().map_or_else(|| json::decode(value), by_name)?;
    let is_match = |call: &&ToolCallRecord| {
        call.name == expected.name && expected.args.as_ref().is_none_or(|it| is_within(it, &call.input))
    };
    // A call that failed or was refused did not do its work. Where none is allowed, the attempt is the fault.
    let counts_attempts = is_wanted == (expected.times == Some(0));
    let count = calls.iter().filter(is_match).filter(|call| counts_attempts || call.error.is_none()).count();
    let was_called = expected.times.map_or(count > 0, |times| count == times);
    Ok(holds(was_called == is_wanted, || {
        let made: Vec<_> = calls.iter().map(describe_call).collect();
        let made = if made.is_empty() { "none".into() } else { made.join(", ") };
        format!("{count} call(s) matched {value}. The calls were: {}", text::clip(&made, 1000))
    }))
}

impl Evaluation<'_> {
    pub(super) async fn assert(&self, assertion: &EvalAssertion, input: &str, answer: &Answer) -> AssertionResult {
        let kind = &assertion.r#type;
        match self.verdict(kind, &assertion.value, input, answer).await {
            Ok(result) => AssertionResult { r#type: kind.clone(), ..result },
            Err(reason) => AssertionResult::failed(kind, reason),
        }
    }

    async fn verdict(&self, kind: &str, value: &Value, input: &str, answer: &Answer) -> Verdict {
        let (output, calls) = (&*answer.output, answer.tool_calls.as_deref().unwrap_or_default());
        let text = || value.as_str().ok_or_else(|| format!("The value of a {kind} assertion must be a string"));
        let contains = || Ok::<_, String>(output.to_lowercase().contains(&text()?.to_lowercase()));
        match kind {
            "contains" => Ok(holds(contains()?, || format!("The output does not contain {value}"))),
            "not-contains" => Ok(holds(!contains()?, || format!("The output contains {value}"))),
            "regex" => {
                Ok(holds(matches_pattern(text()?, output).await?, || format!("The output does not match {value}")))
            }
            "json-schema" => matches_schema(output, value),
            "llm-rubric" => self.judge_by_rubric(text()?, input, output).await,
            "semantic-similar" => self.judge_similarity(text()?, output).await,
            "tool-called" | "tool-not-called" => {
                self.refuse_misnamed_tool(value.as_str().or(value["name"].as_str()).unwrap_or_default(), calls).await?;
                called(value, calls, kind == "tool-called")
            }
            "custom" => self.ask_plugin(value.clone(), input, output).await,
            _ => Err(format!("Unknown assertion type {kind:?}")),
        }
    }

    /// A tool that does not exist is never called, so a claim that it was not would always hold.
    async fn refuse_misnamed_tool(&self, name: &str, calls: &[ToolCallRecord]) -> Result<(), String> {
        let Some(meant) = near_miss(name, calls) else { return Ok(()) };
        let Ok(agent) = self.caller.agent(self.agent_id).await else { return Ok(()) };
        match self.caller.grants(&agent).await {
            Ok(grants) if !grants.contains_key(name) => {
                Err(format!("The agent has no tool {name:?}. Did you mean {meant:?}, which it called?"))
            }
            _ => Ok(()),
        }
    }

    async fn ask_plugin(&self, mut value: Value, input: &str, output: &str) -> Verdict {
        let name =
            value.as_object_mut().and_then(|fields| fields.shift_remove("plugin")).unwrap_or_else(|| value.clone());
        let name = name.as_str().ok_or("A custom assertion's value is a plugin's name, or { plugin, ... }")?;
        let result = self.subject.custom(name, output, input, &value).await;
        match result.map_err(|error| format!("The custom assertion {name:?} failed: {error}"))? {
            None => Err(format!("The custom assertion {name:?} was not found in `customAssertions`")),
            Some(AssertionResult { score: Some(score), .. }) if !(0.0..=1.0).contains(&score) => {
                Err(format!("The custom assertion {name:?} gave the score {score}, which is not from 0 to 1"))
            }
            Some(result) => Ok(result),
        }
    }
}
