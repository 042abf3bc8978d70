//! Drives Chrome over the DevTools protocol.
//!
//! A [`Browser`] is one Chrome process. Each [`Window`] has its own cookies and tabs, and takes the
//! actions. Chrome's events keep `state` current; `injected/` does the looking inside each document.

mod act;
mod browser;
mod cdp;
mod chrome;
mod emulation;
mod failure;
mod healing;
mod intercept;
mod keys;
mod locator;
mod origin;
mod pool;
mod retry;
mod state;
mod storage;
mod url_pattern;
mod window;
mod world;
mod yaml;

pub use act::{Button, Choice, Click, Field, Findings, ImageType, Presence, Shot, is_page};
pub use browser::Browser;
pub use chrome::{LaunchError, find_browser, sandbox};
pub use emulation::Emulation;
pub use failure::{Class, Failure};
pub use healing::{Identity, Ladder, Purpose, Trace};
pub use intercept::{Credentials, take_credentials};
pub use keys::{Chord, Modifier};
pub use locator::{By, Locator, Scope, Target};
pub use origin::{off_limits, origin_of, origin_of_address};
pub use pool::Pool;
pub use retry::Step;
pub use state::{ConsoleLine, Diagnostics, Dialog, DialogAnswer, FailedRequest, WITHOUT_WEBRTC};
pub use storage::StorageState;
pub use url_pattern::UrlPattern;
pub use window::{Effects, Window};
