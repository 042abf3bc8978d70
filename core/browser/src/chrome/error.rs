use crate::failure::{Class, Failure};
use std::{io, path::PathBuf};

/// Set to 1, it lets strangers' pages open in a Chrome that has no sandbox.
pub const CONSENT_VARIABLE: &str = "RUNNERS_ALLOW_NO_SANDBOX";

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
    #[error(
        "Recording by hand needs a display, and neither DISPLAY nor WAYLAND_DISPLAY is set. Record on a desktop or \
         over `ssh -X`; the test then replays here"
    )]
    NoDisplay,
    #[error(
        "Recording by hand needs a window, and {0}. Install Chrome or Chromium (`apt-get install chromium`), \
         and unset CHROME_PATH or set it to that browser"
    )]
    NoWindow(String),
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
        CONSENT_VARIABLE
    )]
    StrangerUnsandboxed { remedy: &'static str },
}

impl From<LaunchError> for Failure {
    fn from(error: LaunchError) -> Self {
        Class::BrowserError.because(error.to_string())
    }
}
