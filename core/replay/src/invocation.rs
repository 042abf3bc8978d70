//! What a command line asks for, from its start to its last line.

use crate::{
    live::Parent,
    options::{BrowserOptions, CheckOptions, RecordOptions, RunOptions},
    protocol::{Console, Envelope, RunnerError, Tone},
    record::{record, record_by_hand},
    run::{check, run_files},
};
use futures::{FutureExt, future::BoxFuture};
use serde::Deserialize;
use std::sync::Arc;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Invocation {
    Record(RecordOptions),
    Run(RunOptions),
    Check(CheckOptions),
}

impl Invocation {
    fn browser(&mut self) -> &mut BrowserOptions {
        let (Self::Record(RecordOptions { browser, .. })
        | Self::Run(RunOptions { browser, .. })
        | Self::Check(CheckOptions { browser, .. })) = self;
        browser
    }
}

/// Whether a recording was saved, or every block passed. Chrome has ended when this returns.
// Boxed, so that it is compiled here and not again in each crate that awaits it.
pub fn execute(invocation: Invocation, console: &Console, parent: Arc<dyn Parent>) -> BoxFuture<'_, bool> {
    carry_out(invocation, console, parent).boxed()
}

async fn carry_out(mut invocation: Invocation, console: &Console, parent: Arc<dyn Parent>) -> bool {
    invocation.browser().is_guarded = parent.is_model();
    let has_report = !matches!(invocation, Invocation::Check(_)) && invocation.browser().evidence == Some(true);
    let outcome = match invocation {
        Invocation::Record(options) if options.by_hand == Some(true) => record_by_hand(options, console).boxed().await,
        Invocation::Record(options) => record(options, console, parent).await,
        Invocation::Run(options) => run_files(options, console, parent).await,
        Invocation::Check(options) => match check(options, console, parent).await {
            Ok(case) => {
                console.report(&case).await;
                Ok(case.status == kit_report::Status::Pass)
            }
            Err(error) => Err(error),
        },
    };
    conclude(outcome, console, has_report).await
}

/// Tells of work that could not start.
pub async fn conclude(outcome: Result<bool, RunnerError>, console: &Console, has_report: bool) -> bool {
    let Err(error) = outcome else { return matches!(outcome, Ok(true)) };
    console.say(Tone::Problem, error.to_string()).await;
    // A report must not be left with no failure in it.
    if has_report {
        console.report(&error.case()).await;
    }
    console.send(&Envelope::RunnerError { error }).await;
    false
}
