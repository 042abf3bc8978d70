//! Results as an HTML page or as JUnit XML, whatever ran them. May use `kit-util` alone.

mod case;
mod evidence;
mod html;
mod junit;
mod terminal;
mod timeline;

pub use case::{Case, Report, Status, Subject};
pub use evidence::{BlockEvidence, Evidence, Mark, PICTURE_BYTES, Picture, Request, Scene, StepEvidence};
pub use terminal::without_terminal_codes;
pub use timeline::{Heal, NotRun, Step, Timeline};
