//! What is told to a parent, and what it may answer.

mod case;
mod console;
mod envelope;
mod error;
mod question;
mod results;
mod seen;

pub use console::{Console, Output, Tone};
pub use envelope::{Arrival, EndedBy, Envelope, Pause, Saved, Verification};
pub use error::{RunnerError, interrupted};
pub use question::{Answer, Answerer, Judgement, Question, Request, Verdict};
pub use results::{ActionResult, BlockReport, Evidence, Heal, Replayed, Reported, Status};
pub(crate) use seen::Photo;
