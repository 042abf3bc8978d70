//! Readies a used tab for the next test, which then starts in a renderer that has compiled the app already.
//!
//! All that a page can store is cleared, caches included. What was set through DevTools goes with the detached session.

use super::{
    state::WindowState,
    tab::{Frame, Navigation},
    window::Window,
};
use crate::{
    cdp::{
        CdpError, Session,
        commands::{
            ClearCache, ClearCookies, ClearStorage, DetachFromTarget, DisableCache, DisableScripts, Evaluate,
            GetHistory, MouseEvent, Navigate, ResetHistory,
        },
    },
    failure::Failure,
};
use futures::try_join;
use std::time::Duration;
use tokio::time::timeout;

/// A fresh tab is quicker than a longer wait.
const ANSWER_PATIENCE: Duration = Duration::from_millis(100);
const WIPE_PATIENCE: Duration = Duration::from_secs(1);
/// These belong to the tab, and only a document can reach them.
const CLEAR_TAB: &str = "() => { sessionStorage.clear(); name = ''; return origin }";
const COPY_NOTHING: &str = "document.oncopy = event => (event.clipboardData.setData('text/plain', ''), false);
    document.execCommand('copy')";

/// A blank tab, in a context that holds nothing.
pub struct Wiped {
    pub context: String,
    pub target: String,
    pub home: String,
}

fn wipeable_home(state: &WindowState) -> Option<String> {
    let is_plain = state.tabs.len() == 1 && !state.handlers.basic_auth.is_on();
    state.traces.home().filter(|_| is_plain)
}

impl Window {
    /// Ends its pages, whatever they are doing. Its tab is kept if it could be wiped.
    pub(crate) async fn close(self) -> Option<Wiped> {
        let wiped = timeout(WIPE_PATIENCE, self.wipe()).await.ok().flatten();
        self.forget(wiped.is_some());
        wiped
    }

    /// The clipboard belongs to the whole browser. For a window that is still blank.
    pub(crate) async fn empty_clipboard(&self) -> Result<(), Failure> {
        let copy = Evaluate { expression: COPY_NOTHING.into(), user_gesture: true, ..Evaluate::default() };
        Ok(self.with_tab(|tab| tab.session.send(copy))?.await.map(drop)?)
    }

    /// Otherwise it would hover over the next test's first page.
    async fn lift_pointer(&self, session: &Session) -> Result<(), CdpError> {
        let moved = session.send(MouseEvent { r#type: "mouseMoved", x: -1.0, y: -1.0, ..MouseEvent::default() });
        self.hurry_frame();
        moved.await.map(drop)
    }

    async fn wipe(&self) -> Option<Wiped> {
        let home = self.read(wipeable_home)?;
        let (session, target, world) = self
            .with_tab(|tab| {
                let frame = tab.main_frame();
                let world = frame.world.clone().filter(|_| frame.navigation == Navigation::Idle)?;
                Some((tab.session.clone(), tab.id.clone(), world))
            })
            .ok()??;
        // From here on the page stores nothing more, not even as it unloads.
        session.send(DisableScripts { value: true }).await.ok()?;
        world.call(CLEAR_TAB, ().into()).await.ok().filter(|origin| *origin == home)?;
        timeout(ANSWER_PATIENCE, self.until(|state| !state.traces.awaits_answer())).await.ok()?;
        session.send(Navigate { url: "about:blank".into() }).await.ok()?;
        let is_blank = |frame: &Frame| frame.url == "about:blank" && frame.navigation == Navigation::Idle;
        self.until(|state| state.current_tab().map_or(true, |tab| is_blank(tab.main_frame()))).await;

        try_join!(
            self.lift_pointer(&session),
            self.root.send(ClearCookies { browser_context_id: self.context.clone() }),
            session.send(ClearStorage { origin: home.clone(), storage_types: "all" }),
            session.send(ClearCache {}),
            // This empties the renderer's own cache.
            session.send(DisableCache { cache_disabled: true }),
            session.send(ResetHistory {}),
        )
        .ok()?;
        let entries = session.send(GetHistory {}).await.ok()?.entries;
        matches!(&entries[..], [only] if only.url == "about:blank").then_some(())?;
        self.read(|state| wipeable_home(state).filter(|_| !state.traces.awaits_answer()))?;
        self.root.send(DetachFromTarget { session_id: session.id()?.into() }).await.ok()?;
        Some(Wiped { context: self.context.clone(), target, home })
    }
}
