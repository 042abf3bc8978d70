//! Records browser steps as a markdown test, and replays them.
//!
//! Owns what each step means, the secrets, and the results. Knows nothing of stdin, models or servers, which reach it
//! through [`Parent`] and [`Server`]. It may use `kit-browser`, `kit-testfile`, `kit-report` and `kit-util`.
//!
//! Each part uses only those below it here:
//!
//! - `invocation`: what a command line asks for
//! - `export`: a test as code for Playwright
//! - `record`, `run`: making a test, and replaying one
//! - `json_lines`: the parent that is another process
//! - `live`, `session`: a `Session` performs one action; a [`Live`] one takes them from a parent
//! - `primitives`: one file for each kind of step
//! - `library`: the files that a test uses
//! - `verdict`: the evidence of a step, and holding a replay to it
//! - `options`, `staging`, `protocol`, `secrets`: what comes in, what goes out, and what must not

mod export;
mod invocation;
mod json_lines;
mod library;
mod live;
mod options;
mod primitives;
mod protocol;
mod record;
mod run;
mod secrets;
mod session;
mod staging;
mod verdict;

pub use export::{Spec, export_to_playwright};
pub use invocation::{Invocation, conclude, execute};
pub use json_lines::JsonLines;
pub use live::{Live, Parent};
pub use options::{BrowserOptions, CheckOptions, RecordOptions, Settings, page_address, read_storage_state};
pub use primitives::{CATALOG, Tool};
pub use protocol::{
    Answer, Answerer, Console, EndedBy, Envelope, Evidence, Judgement, Output, Pause, Question, Replayed, Reported,
    RunnerError, Saved, Status, Tone, interrupted,
};
pub use record::Recorder;
pub use run::{Plan, Server, Stage, TestRun, check, end_warm_browsers};
pub use secrets::{Placeholders, Profile, Secrets, variable};

#[test]
fn the_package_has_current_types() {
    let declarations = kit_util::typescript::Declarations::default().with::<Invocation>().with::<Output>();
    let declarations = declarations.with::<Envelope>().with::<kit_report::Timeline>();
    CATALOG.declare(declarations).assert_committed("bindings-node/generated/replay.d.ts");
}
