//! `--reset`: puts the app back as it was before a recording.

use kit_util::{http, text};
use std::{process::Stdio, time::Duration};
use tokio::{process::Command, time::timeout};
use url::Url;

const PATIENCE: Duration = Duration::from_secs(300);

/// `how` is an address to POST to, or a command for the shell.
pub async fn reset(how: &str) -> Result<(), String> {
    let work = async {
        match Url::parse(how).ok().filter(|url| url.scheme().starts_with("http")) {
            Some(url) => post(url).await,
            None => run(how).await,
        }
    };
    timeout(PATIENCE, work).await.map_err(|_| format!("it did not end in {} s", PATIENCE.as_secs()))?
}

async fn post(url: Url) -> Result<(), String> {
    let reply = http::client_for(&url)?.post(url).send().await.map_err(|error| http::explain(&error.without_url()))?;
    if reply.status().as_u16() < 400 { Ok(()) } else { Err(format!("it got {}", reply.status())) }
}

async fn run(command: &str) -> Result<(), String> {
    // Our own input and output carry the protocol. A file, unlike a pipe, is not held open by a server that it starts.
    let log = tempfile::NamedTempFile::new().map_err(|error| error.to_string())?;
    let stderr = log.reopen().map_err(|error| error.to_string())?;
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr).kill_on_drop(true);
    let status = shell.status().await.map_err(|error| error.to_string())?;
    if status.success() {
        return Ok(());
    }
    let said = text::read_file(log.path(), 1).unwrap_or_default();
    Err(format!("it ended with {status}. {}", text::clip(said.trim(), 500)))
}
