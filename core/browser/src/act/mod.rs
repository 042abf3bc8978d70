//! What a [`Window`](crate::Window) can do, a file for each kind of step.

mod deliver;
mod drag;
mod editor;
mod find;
mod forms;
mod identify;
mod keyboard;
mod keys;
mod layout;
mod navigate;
mod pointer;
mod readiness;
mod screenshot;
mod script;
mod settle;
mod snapshot;
mod storage;
mod upload;
mod wait;
mod yaml;

pub use drag::Spot;
pub use keyboard::Field;
pub use keys::{Chord, Modifier};
pub use navigate::is_page;
pub use pointer::{Button, Click};
pub use screenshot::{Area, ImageType, Shot};
pub use storage::StorageState;
pub use upload::Upload;
pub use wait::Presence;
