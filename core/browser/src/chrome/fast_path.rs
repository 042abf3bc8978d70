//! Whether a browser is started for frames on demand and reused tabs. Only the headless shell has them, and not on macOS.

use super::lookup::is_headless_shell;
use std::{env, path::Path};

pub fn is_worth_trying(executable: &Path) -> bool {
    let is_turned_off = env::var_os("RUNNER_KIT_FAST_PATH").is_some_and(|value| value == "0");
    cfg!(target_os = "linux") && is_headless_shell(executable) && !is_turned_off
}
