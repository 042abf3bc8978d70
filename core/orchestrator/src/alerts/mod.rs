//! Alerts, and the channels that carry them.

mod alert;
mod channel;
mod email;
mod webhook;

pub use alert::{Alert, Refusal, link};
pub use channel::{AlertConfig, Channel, Trial, channels_of};
