//! What each new tab, frame and worker is told before it runs.

use super::{hand::Hand, state::WindowState};
use crate::{
    cdp::{
        Session,
        commands::{
            AddBinding, AddPageBinding, AddScript, AddSetting, BypassServiceWorker, EmulateFocus, EnableNetwork,
            EnablePage, EnableRuntime, IgnoreCertificateErrors, InterceptFileChooser, SetAutoAttach,
        },
    },
    script::{
        FRAME_BINDING, LANDING_BINDING, LISTENERS_SCRIPT, SCRIPT, SOCKET_BINDING, SOCKETS_SCRIPT, TIMERS_SCRIPT,
        WORLD_NAME,
    },
};

/// New targets wait until they are set up, so that none of their events is missed.
pub fn auto_attach() -> SetAutoAttach {
    SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: true }
}

/// WebRTC sends UDP around any proxy.
pub const WITHOUT_WEBRTC: &str = "delete globalThis.RTCPeerConnection; delete globalThis.webkitRTCPeerConnection;";

pub fn prepare_tab(session: &Session, window: &mut WindowState) {
    window.emulation.apply_to_tab(session);
    session.post(EmulateFocus { enabled: true });
    prepare_frame(session, window);
}

pub fn prepare_frame(session: &Session, window: &mut WindowState) {
    window.handlers.install(session);
    window.emulation.apply_to_frame(session);
    prepare_worker(session);
    session.post(EnablePage {});
    if window.ignores_https_errors {
        session.post(IgnoreCertificateErrors { ignore: true });
    }
    if window.is_proxied {
        session.post(AddScript { source: WITHOUT_WEBRTC, ..AddScript::default() });
    }
    if window.follows_timers {
        session.post(AddScript { source: TIMERS_SCRIPT, ..AddScript::default() });
    }
    if window.follows_listeners {
        session.post(AddScript { source: LISTENERS_SCRIPT, ..AddScript::default() });
    }
    if window.handlers.tape.is_on() || window.handlers.mocks.is_on() {
        session.post(BypassServiceWorker { bypass: true });
    }
    session.post(InterceptFileChooser { enabled: true });
    session.post(EnableRuntime {});
    session.post(AddBinding { name: LANDING_BINDING, execution_context_name: WORLD_NAME });
    if window.handlers.tape.is_playing() {
        session.post(AddPageBinding { name: SOCKET_BINDING });
        session.post(AddScript { source: SOCKETS_SCRIPT, ..AddScript::default() });
    }
    if window.frames.demand.is_some() {
        session.post(AddBinding { name: FRAME_BINDING, execution_context_name: WORLD_NAME });
    }
    // Last, because its world is the sign that a tab is set up and may navigate.
    session.post(AddScript { source: SCRIPT, world_name: Some(WORLD_NAME), run_immediately: true });
    if let Some(name) = &window.emulation.test_id_attribute {
        let source = format!("globalThis.chosenTestId = {name:?}");
        session.post(AddSetting { source, world_name: WORLD_NAME, run_immediately: true });
    }
    if window.hand.is_some() {
        Hand::install(session);
    }
}

pub fn prepare_worker(session: &Session) {
    // Replies are never read, so Chrome need not keep them. A short request may show that it only reads.
    session.post(EnableNetwork { max_total_buffer_size: 0, max_resource_buffer_size: 0, max_post_data_size: 16 << 10 });
    session.post(auto_attach());
}
