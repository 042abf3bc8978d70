//! One hosted run: fetch the test, replay it, and log how it went.

use crate::{client::Client, log::Log, options::HostedOptions, platform::Platform, signal::despite_signal, token};
use futures::{FutureExt, future::BoxFuture};
use kit_replay::{
    Console, Envelope, Parent, Placeholders, Plan, Replayed, Reported, RunnerError, Secrets, Server, Settings, Stage,
    Status, TestRun, Tone, conclude, interrupted, page_address,
};
use kit_testfile::{Flaw, parse_blocks};
use kit_util::time::Timestamp;
use serde_json::{Value, json};
use std::sync::Arc;

/// Whether every block passed and the log was saved. Chrome has ended when this returns.
// Boxed, so that it is compiled here and not again in each crate that awaits it.
pub fn execute(options: HostedOptions, console: &Console, parent: Arc<dyn Parent>) -> BoxFuture<'_, bool> {
    carry_out(options, console, parent).boxed()
}

async fn carry_out(mut options: HostedOptions, console: &Console, parent: Arc<dyn Parent>) -> bool {
    options.browser.is_guarded = parent.is_model();
    let has_report = options.browser.evidence == Some(true);
    conclude(run(options, console, parent).await, console, has_report).await
}

async fn run(mut options: HostedOptions, console: &Console, parent: Arc<dyn Parent>) -> Result<bool, RunnerError> {
    let base_url = page_address(&options.base_url).map_err(RunnerError::UsageError)?;
    let settings = std::mem::take(&mut options.browser).check()?;
    let token = token::find(options.token.take()).ok_or_else(|| {
        RunnerError::UsageError(
            "There is no token: set ST4CK_TOKEN, give it as the third argument, or put it in .mcp.json".into(),
        )
    })?;
    let secrets = Secrets::new(&console.masking);
    secrets.mask_credentials(&base_url);
    console.masking.add(&token);
    let client = Client::new(token).map_err(RunnerError::UsageError)?;
    let placeholders = Placeholders::new(base_url, secrets);
    let fetched = console.interrupt.run_until_cancelled(fetch(&client, &options, placeholders, &settings)).await;
    let (plan, environment_id, earlier) = fetched.ok_or_else(|| RunnerError::McpError(interrupted().detail))??;

    let kept = earlier["blocks"].as_array().map(Vec::as_slice).unwrap_or_default();
    let unpassed = || (0..plan.blocks.len()).find(|at| kept.get(*at).is_none_or(|block| block["status"] != "passed"));
    let first_block =
        options.from_block.or_else(|| options.resume.as_ref().map(|_| unpassed().unwrap_or(plan.blocks.len())));
    if options.from_block.is_some_and(|first| first >= plan.blocks.len()) {
        return Err(RunnerError::UsageError(format!(
            "--from-block counts from 0, and the test has {} block(s)",
            plan.blocks.len()
        )));
    }

    let started_at = Timestamp::now();
    let rehydrates = options.resume.is_some() || options.rehydrate == Some(true);
    let platform = Platform::new(&client, console, &plan.placeholders, &options, environment_id, &earlier, rehydrates)?;
    let log = Log { platform: &platform, options: &options, started_at };
    let stage = Stage::start(settings, console, parent).await?;
    if let Err(failure) = despite_signal(console, log.save(None)).await {
        stage.pool.close().await;
        return Err(RunnerError::McpError(failure.detail));
    }

    console.say(Tone::Heading, format!("Replaying {}", plan.title())).await;
    let mut test = TestRun::new(&plan, &stage, Some(&platform), None);
    test.first_block = first_block;
    let mut replayed = test.replay(started_at).await;
    for (report, block) in replayed.blocks.iter_mut().zip(kept).take(first_block.unwrap_or(0)) {
        *report = Reported::Kept(block.clone());
    }
    // Skipping a block that failed, or that never ran, does not mend it.
    if options.resume.is_some() && unpassed().zip(first_block).is_some_and(|(unpassed, first)| unpassed < first) {
        replayed.status = Status::Failed;
    }
    test.report(&replayed).await;

    let (saved, (), ()) =
        tokio::join!(despite_signal(console, log.save(Some(&replayed))), platform.release_all(), stage.pool.close());
    if let Err(failure) = &saved {
        console.say(Tone::Problem, format!("The execution log was not saved: {failure}")).await;
    }
    let is_success = replayed.status == Status::Passed && saved.is_ok();
    let (test_case_id, execution_id) = (Some(options.test_case_id.clone()), platform.execution_id());
    console.send(&Envelope::ReplayComplete(Replayed { test_case_id, execution_id, ..replayed })).await;
    Ok(is_success)
}

/// The test, the id of its environment if one is needed, and the log of the run that is being continued.
async fn fetch(
    client: &Client,
    options: &HostedOptions,
    placeholders: Placeholders,
    settings: &Settings,
) -> Result<(Plan, Value, Value), RunnerError> {
    let call = async |tool, arguments| {
        client.call(tool, arguments).await.map_err(|failure| RunnerError::McpError(failure.detail))
    };
    let id = &options.test_case_id;
    let details = call("get_test_details", json!({ "test_case_id": id })).await?;
    let text = match &details["scenario_blocks"] {
        Value::String(text) => text.clone(),
        Value::Array(blocks) if !blocks.is_empty() => format!("{:#}", json!(blocks)),
        _ => return Err(RunnerError::McpError(format!("The test {id} has no blocks"))),
    };
    let invalid = |flaw: Flaw| RunnerError::InvalidTestFile(format!("The test {id}: {}", flaw.problem));
    let name = details["test_name"].as_str().unwrap_or(id).into();
    let plan = Plan::of_blocks(name, parse_blocks(&text, 1).map_err(invalid)?, placeholders, settings);
    plan.check(true).map_err(invalid)?;
    plan.placeholders.secrets.lock().ensure_found().map_err(RunnerError::MissingSecret)?;

    let mut environment_id = Value::Null;
    if options.environment.is_some() || plan.blocks.iter().any(|block| block.account.is_some()) {
        let all = call("get_test_environments", json!({})).await?;
        let all = all.as_array().map(Vec::as_slice).unwrap_or_default();
        let is_here = |it: &&Value| {
            it["base_url"].as_str().map(|url| url.trim_end_matches('/')) == Some(options.base_url.trim_end_matches('/'))
        };
        let chosen = match &options.environment {
            Some(wanted) => {
                let found =
                    all.iter().find(|it| it["id"] == *wanted).or_else(|| all.iter().find(|it| it["name"] == *wanted));
                let names = || all.iter().filter_map(|it| it["name"].as_str()).collect::<Vec<_>>().join(", ");
                Some(found.ok_or_else(|| {
                    RunnerError::UsageError(format!("There is no environment {wanted:?}; there are: {}", names()))
                })?)
            }
            None => all
                .iter()
                .find(|it| it["id"] == details["environment_id"])
                .or_else(|| all.iter().find(is_here))
                .or(all.first()),
        };
        environment_id = chosen.map_or(&details["environment_id"], |it| &it["id"]).clone();
    }

    let mut earlier = Value::Null;
    if let Some(execution_id) = &options.resume {
        earlier = call("get_execution_log", json!({ "execution_id": execution_id })).await?["structured_log"].clone();
        // Another test's passes must not count for this one.
        if !earlier["blocks"].is_array() || earlier["test_case_id"].as_str().is_some_and(|other| other != id) {
            return Err(RunnerError::McpError(format!("The execution {execution_id} has no log of the test {id}")));
        }
    }
    Ok((plan, environment_id, earlier))
}
