use crate::error::node_error;
use kit_browser::sandbox;
use napi_derive::napi;

/// The path of the Chrome that the engine would run. Throws, saying where it looked, if there is none.
#[napi(catch_unwind)]
pub fn find_browser(headless: bool) -> napi::Result<String> {
    Ok(kit_browser::find_browser(headless).map_err(node_error)?.display().to_string())
}

/// The script that a page behind a proxy runs first.
#[napi]
pub const WITHOUT_WEBRTC: &str = kit_browser::WITHOUT_WEBRTC;

/// Whether to start Chrome with its sandbox.
#[napi(catch_unwind)]
pub fn is_sandbox_worth_trying() -> bool {
    sandbox::is_worth_trying()
}

/// Tells whether the sandbox is why Chrome did not start.
#[napi(catch_unwind)]
pub fn note_sandbox_failure(output: String) -> bool {
    sandbox::note_failure(&output)
}

/// Throws if this page may not open in a Chrome that has no sandbox.
#[napi(catch_unwind)]
pub fn admit_without_sandbox(is_for_stranger: bool) -> napi::Result<()> {
    sandbox::admit_without(is_for_stranger).map_err(node_error)
}
