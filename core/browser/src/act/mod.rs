//! What a [`Window`](crate::Window) can do, a file for each kind of step.

mod content;
mod databases;
mod deliver;
mod find;
mod forms;
mod identify;
mod keyboard;
mod keys;
mod layout;
mod navigate;
mod pointer;
mod readiness;
mod request;
mod screenshot;
mod script;
mod settle;
mod snapshot;
mod storage;
mod wait;
mod yaml;

pub use keyboard::Field;
pub use keys::{Chord, Modifier};
pub use navigate::is_page;
pub use pointer::{Button, Click};
pub use request::{HttpReply, HttpRequest};
pub use screenshot::{Area, ImageType, Shot};
pub use storage::StorageState;
pub use wait::Presence;
