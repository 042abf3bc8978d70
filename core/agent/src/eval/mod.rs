//! Runs an agent on test cases, and scores what it does.

mod assertions;
mod judge;

use crate::{
    AgentError, Caller, Result, definition::ModelConfig, meter::Meter, records::ToolCallRecord, spelling, trace::Notice,
};
use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use kit_util::time::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;
use std::num::{NonZeroU16, NonZeroUsize};
use ts_rs::TS;

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EvalConfig {
    test_cases: Option<Vec<EvalTestCase>>,
    /// Judges the cases that have no assertion and no expected output.
    rubric: Option<String>,
    /// `provider/name`, `provider:name` or an OpenAI model's name. Default: the agent's own model.
    #[ts(optional, type = "string")]
    eval_model: Option<JudgeModel>,
    /// From 0 to 1. Without it, a case passes only if all of its assertions do.
    pass_threshold: Option<f64>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EvalTestCase {
    input: String,
    name: Option<String>,
    expected_output: Option<String>,
    assertions: Option<Vec<EvalAssertion>>,
    /// Given to the agent as `extraContext`.
    context: Option<String>,
}

#[derive(Clone, Deserialize, TS)]
#[ts(optional_fields)]
pub struct EvalAssertion {
    /// `contains`, `not-contains`, `regex`, `json-schema`, `llm-rubric`, `semantic-similar`, `tool-called`,
    /// `tool-not-called` or `custom`.
    r#type: String,
    #[serde(default)]
    #[ts(type = "string | object")]
    value: Value,
    /// Default: 1.
    weight: Option<f64>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[ts(optional_fields)]
pub struct AssertionResult {
    #[serde(default)]
    pub r#type: String,
    pub passed: bool,
    /// From 0 to 1. Absent means 1 if it passed, else 0.
    pub score: Option<f64>,
    pub reason: Option<String>,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EvalCaseResult {
    pub name: String,
    pub input: String,
    /// With `repeat`, this and `assertions` are of the first run that failed, if one did.
    pub output: String,
    pub assertions: Vec<AssertionResult>,
    pub passed: bool,
    pub score: f64,
    /// With `repeat`: the share of runs that passed.
    pub pass_rate: Option<f64>,
}

#[derive(Deserialize, Serialize, TS)]
pub struct EvalSummary {
    pub total: usize,
    pub passed: usize,
    pub failed: usize,
    pub score: f64,
}

#[skip_serializing_none]
#[derive(Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct EvalResult {
    pub agent_id: String,
    pub timestamp: Timestamp,
    pub duration: u32,
    pub test_cases: Vec<EvalCaseResult>,
    pub summary: EvalSummary,
    /// Of all its runs and its judge.
    pub cost: Option<f64>,
}

/// An agent's id, model and evals, and the caller's options.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Suite {
    id: String,
    model: Option<ModelConfig>,
    eval: Option<EvalConfig>,
    test_cases: Option<Vec<EvalTestCase>>,
    pass_threshold: Option<f64>,
    concurrency: Option<NonZeroUsize>,
    repeat: Option<NonZeroU16>,
    has_judge: bool,
}

impl Suite {
    /// Refuses unknown keys, since a case that has lost its expectation would pass.
    pub fn check_spelling(suite: &Value) -> Result<()> {
        spelling::check_strictly::<EvalConfig>("`eval`", &suite["eval"])?;
        let cases = suite.get("testCases").filter(|own| !own.is_null()).unwrap_or(&suite["eval"]["testCases"]);
        for (at, case) in spelling::items(cases) {
            spelling::check_strictly::<EvalTestCase>(&format!("`testCases[{at}]`"), case)?;
            for (position, assertion) in spelling::items(&case["assertions"]) {
                let place = format!("`testCases[{at}].assertions[{position}]`");
                spelling::check_strictly::<EvalAssertion>(&place, assertion)?;
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    output: String,
    tool_calls: Option<Vec<ToolCallRecord>>,
    cost: Option<f64>,
    /// Set by a run that failed, and yet has a cost.
    error: Option<String>,
}

/// The agent under test, and the caller's own assertions.
#[async_trait]
pub trait Subject: Send + Sync {
    async fn invoke(&self, input: &str, context: Option<&str>) -> Result<Answer>;

    /// None if there is no such plugin.
    async fn custom(&self, plugin: &str, output: &str, input: &str, value: &Value) -> Result<Option<AssertionResult>>;
}

struct Evaluation<'a> {
    caller: &'a Caller,
    agent_id: &'a str,
    subject: &'a dyn Subject,
    rubric: Option<String>,
    threshold: Option<f64>,
    /// None without a provider. A judge with no model of its own takes the runner's default.
    judge: Option<Option<ModelConfig>>,
    meter: Meter,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a model, such as \"openai/gpt-4o\"")]
enum JudgeModel {
    Named(String),
    Config(ModelConfig),
}

impl JudgeModel {
    fn into_config(self) -> ModelConfig {
        match self {
            Self::Named(text) => parse_model(&text),
            Self::Config(model) => model,
        }
    }
}

/// The first separator counts, since a model's own name may hold either.
fn parse_model(text: &str) -> ModelConfig {
    let (provider, name) =
        text.split_once([':', '/']).filter(|(provider, _)| *provider != "ft").unwrap_or(("openai", text));
    ModelConfig { provider: provider.into(), name: name.into(), ..ModelConfig::default() }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    weighted_mean(values.map(|value| (value, 1.0)))
}

/// 1 where there is nothing to weigh.
fn weighted_mean(values: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, weights) =
        values.fold((0.0, 0.0), |(sum, weights), (value, weight)| (sum + value * weight, weights + weight));
    if weights > 0.0 { sum / weights } else { 1.0 }
}

impl Caller {
    pub async fn evaluate(&self, suite: Suite, subject: &dyn Subject) -> Result<EvalResult> {
        let (timestamp, config) = (Timestamp::now(), suite.eval.unwrap_or_default());
        let (cases, threshold) = (
            suite.test_cases.or(config.test_cases).unwrap_or_default(),
            suite.pass_threshold.or(config.pass_threshold),
        );
        if threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(AgentError::invalid("`passThreshold` must be from 0 to 1"));
        }
        if cases
            .iter()
            .flat_map(|case| case.assertions.iter().flatten())
            .any(|it| it.weight.is_some_and(|weight| weight < 0.0))
        {
            return Err(AgentError::invalid("An assertion's `weight` must not be negative"));
        }
        let judge = suite.has_judge.then(|| config.eval_model.map(JudgeModel::into_config).or(suite.model));
        let evaluation = &Evaluation {
            caller: self,
            agent_id: &suite.id,
            subject,
            rubric: config.rubric,
            threshold,
            judge,
            meter: self.new_meter(),
        };

        let repeat = suite.repeat.map_or(1, |repeat| usize::from(repeat.get()));
        let (total, cases) = (cases.len() * repeat, &cases);
        let run = |at: usize| async move {
            let case = &cases[at / repeat];
            let name = case.name.clone().unwrap_or_else(|| format!("test_{}", at / repeat + 1));
            let run = async {
                self.observer.tell(&Notice::EvalProgress { completed: at, total, name: &name });
                evaluation.run_case(case, name.clone()).await
            };
            Ok((at, self.unless_cancelled(run).await?))
        };
        let running = stream::iter(0..total).map(run).buffer_unordered(suite.concurrency.map_or(1, usize::from));
        let mut runs: Vec<_> = self.unless_cancelled(running.try_collect()).await?;
        runs.sort_by_key(|(at, _)| *at);
        self.observer.tell(&Notice::EvalProgress { completed: total, total, name: "done" });

        let mut runs = runs.into_iter().map(|(_, run)| run);
        let test_cases: Vec<_> = cases.iter().filter_map(|_| combine(runs.by_ref().take(repeat).collect())).collect();
        let (passed, score) =
            (test_cases.iter().filter(|it| it.passed).count(), mean(test_cases.iter().map(|it| it.score)));
        let summary = EvalSummary { total: test_cases.len(), passed, failed: test_cases.len() - passed, score };
        Ok(EvalResult {
            agent_id: suite.id.clone(),
            timestamp,
            duration: Timestamp::now().millis_since(timestamp),
            test_cases,
            summary,
            cost: evaluation.meter.total(),
        })
    }
}

impl EvalCaseResult {
    /// Why it failed, if it did.
    pub fn why_failed(&self) -> Option<String> {
        let failures = self.assertions.iter().filter(|it| !it.passed);
        let reasons = failures.map(|it| format!("{}: {}", it.r#type, it.reason.as_deref().unwrap_or("failed")));
        (!self.passed).then(|| reasons.chain([format!("score {:.2}", self.score)]).collect::<Vec<_>>().join("\n"))
    }
}

/// A repeated case passes only if every run does.
fn combine(runs: Vec<EvalCaseResult>) -> Option<EvalCaseResult> {
    let pass_rate = (runs.len() > 1).then(|| mean(runs.iter().map(|run| f64::from(run.passed))));
    let score = mean(runs.iter().map(|run| run.score));
    Some(EvalCaseResult { score, pass_rate, ..runs.into_iter().min_by_key(|run| run.passed)? })
}

impl Evaluation<'_> {
    async fn run_case(&self, case: &EvalTestCase, name: String) -> Result<EvalCaseResult> {
        let mut result = EvalCaseResult {
            name,
            input: case.input.clone(),
            output: String::new(),
            assertions: Vec::new(),
            passed: false,
            score: 0.0,
            pass_rate: None,
        };
        let answer = self.subject.invoke(&case.input, case.context.as_deref()).await.map_err(|it| it.to_string());
        self.meter.add(answer.as_ref().ok().and_then(|answer| answer.cost));
        let answer = match answer {
            Ok(answer @ Answer { error: None, .. }) => answer,
            Ok(Answer { error: Some(error), .. }) | Err(error) => {
                return Ok(EvalCaseResult { assertions: vec![AssertionResult::failed("error", error)], ..result });
            }
        };
        let implied = |kind: &str, value: &Option<String>| {
            Some(EvalAssertion { r#type: kind.into(), value: value.as_deref()?.into(), weight: None })
        };
        let assertions = match case.assertions.clone().filter(|all| !all.is_empty()) {
            Some(own) => own,
            None => {
                implied("contains", &case.expected_output).or(implied("llm-rubric", &self.rubric)).into_iter().collect()
            }
        };
        if assertions.is_empty() {
            let assertions = vec![AssertionResult::only_ran()];
            return Ok(EvalCaseResult { output: answer.output, assertions, passed: true, score: 1.0, ..result });
        }
        for assertion in &assertions {
            result.assertions.push(self.assert(assertion, &case.input, &answer).await);
        }

        let weighed = || result.assertions.iter().zip(assertions.iter().map(|it| it.weight.unwrap_or(1.0)));
        let score = weighted_mean(weighed().map(|(it, weight)| (it.score.unwrap_or(f64::from(it.passed)), weight)));
        // A mean such as (0.7 + 0.7 + 0.7) / 3 falls short of 0.7 by rounding alone.
        let passed = self
            .threshold
            .map_or_else(|| weighed().all(|(it, weight)| it.passed || weight == 0.0), |least| score >= least - 1e-9);
        Ok(EvalCaseResult { output: answer.output, passed, score, ..result })
    }
}
