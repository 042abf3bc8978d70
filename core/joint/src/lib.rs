//! Lets a model drive the browser. It stands where the parent process would, and speaks the same protocol.

mod attend;
mod driver;
mod pilot;
mod specs;
mod tools;

pub use attend::attend;
pub use pilot::AgentOptions;
pub use tools::BrowserTools;
