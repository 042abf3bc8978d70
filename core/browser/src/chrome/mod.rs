//! Finds, starts and stops the Chrome process.

mod flags;
mod lookup;
mod process;
mod profile;
pub mod sandbox;

pub use lookup::find_browser;
pub(crate) use process::Process;

use std::{io, path::PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error(
        "CHROME_PATH is {0:?}, which is not an executable file. Correct it, or unset it and install Chrome or Chromium"
    )]
    BadChromePath(PathBuf),
    #[error(
        "No Chrome was found. Looked for {names} on PATH, and at {places}. Install one \
         (`npx @puppeteer/browsers install chrome-headless-shell@stable --path ~/.cache/puppeteer`, \
         or `apt-get install chromium`), or set CHROME_PATH"
    )]
    NotFound { names: String, places: String },
    #[error("Chrome's profile folder could not be made in {0:?}: {1}")]
    Profile(PathBuf, io::Error),
    #[error("{0:?} could not be started: {1}")]
    Spawn(PathBuf, io::Error),
    #[error("{path:?} did not start as a browser. {output}")]
    NoAnswer { path: PathBuf, output: String },
    #[error("Chrome's sandbox cannot run here")]
    NoSandbox,
    #[error(
        "This server's Chrome has no sandbox, so it opens no page for an untrusted caller. Its operator can {remedy}, \
         or accept the risk with {}=1",
        sandbox::CONSENT_VARIABLE
    )]
    StrangerUnsandboxed { remedy: &'static str },
}
