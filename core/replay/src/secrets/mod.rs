//! Secrets and other placeholders: where their values come from, where they may go, and keeping secrets out of all else.

mod escaping;
mod exposure;
mod keystrokes;
mod masking;
mod placeholders;
mod rebase;
mod store;
mod variables;

pub use escaping::{Language, edit_arguments};
pub use exposure::shows_secret;
pub use keystrokes::Keystrokes;
pub use masking::Masking;
pub use placeholders::{Filled, Placeholders, Profile, fill_secrets};
pub use rebase::{Rebase, moved};
pub use store::{Secrets, in_environment, variable};
pub use variables::Variables;
