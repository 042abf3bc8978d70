//! What a recording keeps of each step, and how a replay is held to it. `kit-browser` holds it to the right element.

mod evidence;
mod filing;
mod ledger;
mod observe;
mod pace;
mod requests;
mod varying;

pub use evidence::{Casebook, Effect, StepEvidence, TestEvidence};
pub use filing::Filing;
pub use ledger::{Cause, Debtor, Ledger};
pub use observe::{Observation, Observed, observe};
pub use pace::{Span, timers_to_await, wait_for_writes, wait_until_quiet, wait_until_ready, wait_until_settled};
pub use requests::{Site, is_write};
pub use varying::{Varying, fill_evidence, generalise_request};
