//! Writes the engine's log to stderr, if `RUNNER_KIT_LOG` asks for one.

use kit_checks::{
    Input,
    secrets::{Secrets, SeenSecrets},
};
use kit_util::mask;
use std::{
    env,
    io::{self, Write},
};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    filter::{Targets, filter_fn},
    fmt,
    layer::SubscriberExt,
};

const VARIABLE: &str = "RUNNER_KIT_LOG";
/// Libraries log what they send and receive, so only our own crates are heard.
const OWN_TARGETS: &str = "kit_";

/// Each write is one whole event.
struct MaskedStderr;

impl Write for MaskedStderr {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let variables = Secrets::of_run(&Input::default(), SeenSecrets::default());
        let line = mask::hide_for_log(variables.hidden(String::from_utf8_lossy(event).into()));
        // A closed stderr is no reason to report anything there.
        let _ = io::stderr().write_all(line.as_bytes());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// None for a mistake, such as an unknown level, which would otherwise be taken for a target.
fn parse_filter(text: &str) -> Option<Targets> {
    let is_own = |(target, _): (&str, LevelFilter)| target.starts_with(OWN_TARGETS);
    text.parse().ok().filter(|targets: &Targets| targets.iter().all(is_own))
}

#[napi_derive::module_init]
fn start() {
    let Some(setting) = env::var(VARIABLE).ok().filter(|text| !text.trim().is_empty()) else { return };
    let Some(targets) = parse_filter(setting.trim()) else {
        let _ = writeln!(io::stderr(), "warning: {VARIABLE} must be like `debug` or `info,kit_sql=trace`");
        return;
    };
    mask::collect_for_log();
    let subscriber = tracing_subscriber::registry()
        .with(fmt::layer().with_writer(|| MaskedStderr))
        .with(targets)
        .with(filter_fn(|metadata| metadata.target().starts_with(OWN_TARGETS)));
    let _ = tracing::subscriber::set_global_default(subscriber);
}
