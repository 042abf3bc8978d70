use crate::json::JsonString;
use kit_agent::eval::EvalResult;
use kit_report::{Case, Report, Status};
use napi_derive::napi;
use serde_json::json;

#[napi(catch_unwind)]
pub fn evals_as_junit(results: JsonString<Vec<EvalResult>>) -> napi::Result<String> {
    let results = results.read()?;
    let cases = results.iter().flat_map(|result| {
        result.test_cases.iter().map(|case| Case {
            name: case.name.clone(),
            group: Some(result.agent_id.clone()),
            status: if case.passed { Status::Pass } else { Status::Fail },
            message: case.why_failed(),
            details: Some(json!({ "input": case.input, "output": case.output, "score": case.score })),
            ..Case::default()
        })
    });
    Ok(Report { title: "evals".into(), date: None, cases: cases.collect() }.junit())
}
