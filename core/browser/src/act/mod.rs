//! What a [`Window`](crate::Window) can do, a file for each kind of step.

mod deliver;
mod find;
mod forms;
mod heal;
mod keyboard;
mod navigate;
mod pointer;
mod screenshot;
mod script;
mod settle;
mod snapshot;
mod wait;

pub use forms::Choice;
pub use heal::Findings;
pub use keyboard::Field;
pub use navigate::{is_http_error_page, is_page};
pub use pointer::{Button, Click};
pub use screenshot::{ImageType, Shot};
pub use wait::Presence;
