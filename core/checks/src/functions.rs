//! Runs functions that a program hands over directly.

use crate::{Batch, Entry, Report, RunnerError, Runners, Timeout};
use serde::Deserialize;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields, rename = "FunctionOptions")]
pub struct Options {
    /// Each function's name, or null for what is no function. What is no list comes as text, to be refused.
    #[ts(type = "Array<string | null> | string")]
    runners: Vec<Option<String>>,
    region: Option<String>,
    run_id: Option<String>,
    timeout: Option<Timeout>,
}

pub async fn run(options: Options, runners: &dyn Runners) -> Result<Report, RunnerError> {
    let Options { runners: names, region, run_id, timeout } = options;
    let entries = names.into_iter().enumerate().map(|(index, name)| match name {
        Some(name) if name.is_empty() => Ok(Entry::named("unknown".into())),
        Some(name) => Ok(Entry::named(name)),
        None => Err(RunnerError::InvalidConfig(format!("`runners[{index}]` is not a function"))),
    });
    let entries = entries.collect::<Result<_, _>>()?;
    Ok(Batch { entries, region, run_id, timeout: timeout.unwrap_or_default(), ..Batch::default() }.run(runners).await)
}
