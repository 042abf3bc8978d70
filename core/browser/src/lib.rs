//! Drives Chrome over the DevTools protocol.
//!
//! Owns Chrome's processes, what is known of each page, and the input that is sent to it. Knows nothing of test files,
//! secrets or models, and may use `kit-util` alone.
//!
//! A [`Pool`] owns the browser and lends a [`Window`], which has its own cookies and tabs and takes the actions.
//! Each folder uses only those below it here:
//!
//! - `chrome`: finding, starting and replacing the browser
//! - `act`: what a window can do, within the limits of a [`Step`]
//! - `page`: tabs, frames and requests, kept current by Chrome's events
//! - `intercept`: the handlers that may answer a request
//! - `script`: calls into `injected/`, which does the looking inside each document
//! - `identity`: which element is the one that was recorded
//! - `locate`, `cdp`: locators and address patterns; the wire

mod act;
mod cdp;
mod chrome;
mod failure;
mod identity;
mod intercept;
mod locate;
mod origin;
mod page;
mod script;
mod step;

pub use act::{Area, Button, Chord, Click, Field, ImageType, Modifier, Presence, Shot, StorageState, is_page};
pub use act::{
    Distance, Framing, HistoryMove, HttpReply, HttpRequest, Spot, TextPattern, Unlike, Upload, View, WhichTab,
};
pub use act::{Happened, Happening, Person, Toolbar};
pub use chrome::{Access, Environment, LaunchError, Pool, ensure_showable, find_browser, sandbox};
pub use failure::{Class, Failure};
pub use identity::{Candidate, Identity, Purpose, derived_routes, from_release_0_1, is_generated, steady_words};
pub use intercept::{Credentials, Forbids, Mock, MockReply, Sent, Tape, steady, take_credentials};
pub use locate::{By, Locator, Scope, Target, UrlPattern};
pub use origin::{off_limits, origin_of, origin_of_address};
pub use page::{
    Cargo, ConsoleLine, Diagnostics, Dialog, DialogAnswer, Emulation, Ending, Entry, Exchange, FailedRequest, Kind,
    Notice, WITHOUT_WEBRTC, Window,
};
pub use script::{Choice, Holdings, Inspection, Point, Sight, Timers};
pub use script::{Deed, Facts, Scene, ShownText, Subject, ToolbarCommand, ToolbarView};
pub use step::{Findings, Step, Wanted};
