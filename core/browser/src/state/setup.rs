//! What each new tab, frame and worker is told before it runs.

use super::WindowState;
use crate::{
    cdp::Session,
    world::{LANDING_BINDING, SCRIPT, WORLD_NAME},
};
use chromiumoxide::cdp::{
    browser_protocol::{emulation, network, page, target},
    js_protocol::runtime,
};

/// New targets wait until they are set up, so that none of their events is missed.
pub fn auto_attach() -> target::SetAutoAttachParams {
    target::SetAutoAttachParams { flatten: Some(true), ..target::SetAutoAttachParams::new(true, true) }
}

/// WebRTC sends UDP around any proxy.
pub const WITHOUT_WEBRTC: &str = "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;";

pub fn prepare_tab(session: &Session, window: &mut WindowState) {
    window.emulation.apply_to_tab(session);
    session.post(emulation::SetFocusEmulationEnabledParams::new(true));
    prepare_frame(session, window);
}

pub fn prepare_frame(session: &Session, window: &mut WindowState) {
    window.handlers.install(session);
    window.emulation.apply_to_frame(session);
    prepare_worker(session);
    session.post(page::EnableParams::default());
    if window.is_proxied {
        session.post(page::AddScriptToEvaluateOnNewDocumentParams::new(WITHOUT_WEBRTC));
    }
    session.post(page::SetInterceptFileChooserDialogParams::new(true));
    session.post(runtime::EnableParams::default());
    session.post(runtime::AddBindingParams {
        name: LANDING_BINDING.into(),
        execution_context_name: Some(WORLD_NAME.into()),
    });
    // Last, because its world is the sign that a tab is set up and may navigate.
    session.post(page::AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(WORLD_NAME.into()),
        run_immediately: Some(true),
        ..page::AddScriptToEvaluateOnNewDocumentParams::new(SCRIPT)
    });
}

pub fn prepare_worker(session: &Session) {
    // Bodies are never read, so Chrome need not keep or send them.
    session.post(network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(1),
        ..network::EnableParams::default()
    });
    session.post(auto_attach());
}
