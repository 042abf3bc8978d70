//! Secrets: where their values come from, where they may go, and keeping them out of all else.

mod exposure;
mod keystrokes;
mod masking;
mod placeholders;
mod rebase;
mod store;

pub use exposure::shows_secret;
pub use keystrokes::Keystrokes;
pub use masking::Masking;
pub use placeholders::{Placeholders, Profile, fill_secrets};
pub use rebase::{Rebase, moved};
pub use store::{Secrets, in_environment, variable};
