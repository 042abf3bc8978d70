//! Chrome's sandbox: whether this process can have it, and whose pages may open without it.

use super::error::{CONSENT_VARIABLE, LaunchError};
use rustix::process::geteuid;
use std::{
    env,
    io::{self, Write},
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

/// What Chrome says when it gives up. Playwright replaces some of these with the last one.
const COMPLAINTS: &[&str] = &[
    "No usable sandbox",
    "Failed to move to new namespace",
    "SUID sandbox helper binary",
    "setuid sandbox is not running as root",
    "Chromium sandboxing failed",
];

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Whether to start Chrome with its sandbox. It never runs one as root.
pub fn is_worth_trying() -> bool {
    !geteuid().is_root() && !HAS_FAILED.load(Ordering::Relaxed)
}

/// Takes the output of a Chrome that did not start, and tells whether the sandbox was the cause. If so, later
/// starts go without it.
pub fn note_failure(output: &str) -> bool {
    let is_to_blame = output.lines().any(blames_sandbox);
    HAS_FAILED.fetch_or(is_to_blame, Ordering::Relaxed);
    is_to_blame
}

fn blames_sandbox(line: &str) -> bool {
    // AppArmor may grant the namespace and then deny what is done in it.
    let was_denied = line.contains("FATAL") && line.contains("credentials.cc");
    was_denied || COMPLAINTS.iter().any(|complaint| line.contains(complaint))
}

/// To be asked before a page opens in a Chrome that has no sandbox.
pub fn admit_without(is_for_stranger: bool) -> Result<(), LaunchError> {
    static WARNING: Once = Once::new();
    let is_root = geteuid().is_root();
    if is_for_stranger && env::var_os(CONSENT_VARIABLE).is_none_or(|value| value != "1") {
        let remedy = if is_root { "run it as a user other than root" } else { "allow it user namespaces" };
        return Err(LaunchError::StrangerUnsandboxed { remedy });
    }
    if !is_root {
        WARNING.call_once(|| {
            let line = "warning: Chrome runs without its sandbox, since this user may not create user namespaces\n";
            let _ = io::stderr().write_all(line.as_bytes());
        });
    }
    Ok(())
}

#[test]
fn only_a_fatal_complaint_blames_the_sandbox() {
    assert!(blames_sandbox("[1:1:FATAL:zygote_host_impl_linux.cc:128] No usable sandbox! If you are running on"));
    assert!(blames_sandbox(
        "[1:1:FATAL:sandbox/linux/services/credentials.cc:131] Check failed: . : Permission denied"
    ));
    assert!(!blames_sandbox("[1:1:WARNING:sandbox_linux.cc:405] InitializeSandbox() called with multiple threads"));
    assert!(!blames_sandbox("error while loading shared libraries: libnss3.so"));
}
