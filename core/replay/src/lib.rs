//! Records browser steps as a markdown test, and replays them.
//!
//! [`execute`] is the one way in. It reads commands and sends [`Output`], and knows nothing of stdin or stdout.

mod act;
mod action;
mod case;
mod console;
mod evidence;
mod file;
mod guard;
mod hosted;
mod keystrokes;
mod masking;
mod options;
mod passwords;
mod pause;
mod perform;
mod placeholders;
mod plan;
mod primitive;
mod protocol;
mod question;
mod rebase;
mod record;
mod run;
mod secrets;
mod uploads;

use kit_browser::Pool;

pub use console::{Console, Output, Tone};
pub use file::{Recording, TestFile};
pub use options::{BrowserOptions, CheckOptions, Invocation, RecordOptions};
pub use protocol::{Envelope, RunnerError};

/// Whether a recording was saved, or every block passed. Chrome has ended when this returns.
pub async fn execute(mut invocation: Invocation, console: Console) -> bool {
    let is_reported = !matches!(invocation, Invocation::Check(_)) && invocation.browser().evidence == Some(true);
    // A stranger's page could otherwise try guesses, and see which of them come back masked.
    if !matches!(&invocation, Invocation::Check(check) if check.proxy.is_some()) {
        secrets::in_environment().values().for_each(|value| console.masking.add(value));
    }
    let outcome = match invocation {
        Invocation::Record(options) => record::record(options, &console).await,
        Invocation::Run(options) => run::run_files(options, &console).await,
        Invocation::Check(options) => run::run_check(options, &console).await,
        Invocation::RunHosted(options) => hosted::run(options, &console).await,
    };
    match outcome {
        Ok(is_success) => is_success,
        Err(error) => {
            console.say(console::Tone::Problem, error.to_string()).await;
            // A run that could not start must not leave a report with no failure in it.
            if is_reported {
                console.report(&error.case()).await;
            }
            console.send(&Envelope::RunnerError { error }).await;
            false
        }
    }
}

/// A pool whose Chrome has answered, unless a signal came first.
async fn start_browser(headless: bool, console: &Console) -> Result<Pool, RunnerError> {
    let pool = Pool::new(headless);
    console.interrupt.run_until_cancelled(pool.browser()).await.transpose()?;
    Ok(pool)
}

#[test]
fn the_package_has_current_types() {
    let declarations = kit_common::typescript::Declarations::default().with::<Invocation>().with::<Output>();
    declarations
        .with::<Envelope>()
        .with::<kit_report::Timeline>()
        .with::<kit_browser::Locator>()
        .assert_committed("bindings-node/generated/replay.d.ts");
}
