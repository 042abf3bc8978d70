//! What is known of each window, kept current by Chrome's events.

mod attachment;
mod diagnostics;
mod dialog;
mod downloads;
mod emulation;
mod frame_clock;
mod frames;
mod hand;
mod network;
mod polls;
mod router;
mod setup;
mod state;
mod tab;
mod traces;
mod traffic;
mod typed;
mod window;
mod wipe;

pub use diagnostics::{ConsoleLine, Diagnostics, FailedRequest};
pub use dialog::{Dialog, DialogAnswer};
pub use downloads::{DOWNLOADS_LIMIT_MIB, Download, Transfer};
pub use emulation::Emulation;
pub use frame_clock::run_frame_clock;
pub use hand::{Hand, Notice, Sign};
pub use network::is_http_error_page;
pub use router::Router;
pub use setup::{WITHOUT_WEBRTC, auto_attach};
pub use state::{WindowState, Windows};
pub use tab::{Frame, Navigation, Tab};
pub use traces::Traces;
pub use traffic::{Ending, Exchange, Kind, Traffic};
pub use typed::{Cargo, Entry};
pub use window::Window;
pub use wipe::Wiped;
