//! Tracks Chrome's targets, and hands each event to the one that it concerns.

use super::{
    attachment::Attachment,
    setup,
    state::{WindowState, Windows},
    tab::{Navigation, Tab},
};
use crate::cdp::{
    Listener, Session,
    commands::{CancelDownload, DetachFromTarget, GetFrameTree, Resume},
    events::{self, parse},
};
use std::collections::HashMap;
use tokio::sync::watch;

pub struct Router {
    root: Session,
    windows: Windows,
    attachments: HashMap<String, Attachment>,
}

impl Listener for Router {
    fn on_event(&mut self, session: Option<&str>, method: &str, params: &str) {
        match method {
            "Target.attachedToTarget" => parse(params).into_iter().for_each(|event| self.attach(session, event)),
            "Target.detachedFromTarget" => parse(params).into_iter().for_each(|event| self.detach(event)),
            "Browser.downloadProgress" => parse(params).iter().for_each(|event| self.follow_download(event)),
            _ => {
                if let Some(from) = session.and_then(|id| self.attachments.get(id)) {
                    from.window.send_if_modified(|state| from.apply(state, method, params).is_some());
                }
            }
        }
    }

    fn on_disconnect(&mut self) {
        self.windows.mark_disconnected();
    }
}

impl Router {
    pub fn new(root: Session, windows: Windows) -> Self {
        Self { root, windows, attachments: HashMap::new() }
    }

    fn attach(&mut self, parent: Option<&str>, events::Attached { session_id, target_info: info }: events::Attached) {
        let session = self.root.child(&session_id);
        let window = self.windows.get(info.browser_context_id.as_deref().unwrap_or_default());
        // Another tab, a frame in another process or a worker may store what it likes, unseen or late.
        if let Some(window) = window.as_ref().filter(|window| !window.borrow().tabs.is_empty()) {
            window.send_modify(|state| state.traces.note_lasting());
        }
        let owner = match (info.r#type.as_str(), parent.and_then(|id| self.attachments.get(id))) {
            ("page", None) => window.map(|window| {
                let mut tab = Tab::new(info.target_id.clone(), session.clone(), info.opener_id);
                window.send_modify(|state| {
                    setup::prepare_tab(&session, state);
                    if !state.tabs.is_empty() && info.url != "about:blank" {
                        tab.frame_mut(&info.target_id).navigation = Navigation::Started { url: info.url, loader: None };
                    }
                    state.add_tab(tab);
                });
                tokio::spawn(catch_up(session.clone(), window.clone(), info.target_id.clone()));
                (window, info.target_id.clone())
            }),
            (kind @ ("iframe" | "worker"), Some(parent)) => {
                if kind == "iframe" {
                    parent.window.send_modify(|state| {
                        setup::prepare_frame(&session, state);
                        if let Some(tab) = state.tab_mut(&parent.tab) {
                            tab.frame_sessions.push(session.clone());
                        }
                    });
                } else {
                    setup::prepare_worker(&session)
                }
                Some((parent.window.clone(), parent.tab.clone()))
            }
            _ => None,
        };
        let resumed = session.send(Resume {});
        match owner {
            Some((window, tab)) => {
                let is_worker = info.r#type == "worker";
                self.attachments
                    .insert(session_id, Attachment { window, session, tab, target: info.target_id, is_worker });
            }
            None => {
                let parent = parent.map_or_else(|| self.root.clone(), |id| self.root.child(id));
                tokio::spawn(async move {
                    let _ = resumed.await;
                    parent.post(DetachFromTarget { session_id });
                });
            }
        }
    }

    /// The event does not name its window. A download that none of them keeps is stopped, since nothing would bound it.
    fn follow_download(&self, progress: &events::DownloadProgress) {
        let (windows, mut may_go_on) = (self.windows.all(), false);
        for (_, window) in &windows {
            window.send_if_modified(|state| state.downloads.advance(progress).map(|may| may_go_on = may).is_some());
        }
        for (browser_context_id, window) in windows.into_iter().filter(|_| !may_go_on) {
            window.borrow().downloads.discard(&progress.guid);
            if progress.state == "inProgress" {
                self.root.post(CancelDownload { guid: progress.guid.clone(), browser_context_id });
            }
        }
    }

    fn detach(&mut self, event: events::Detached) {
        let Some(gone) = self.attachments.remove(&event.session_id) else {
            return self.root.child(&event.session_id).fail_pending();
        };
        gone.window.send_modify(|state| {
            if gone.target == gone.tab {
                state.remove_tab(&gone.tab);
            } else if let Some(tab) = state.tab_mut(&gone.tab) {
                tab.forget_worlds(|world| world.session.is(&gone.session));
                tab.frame_sessions.retain(|session| !session.is(&gone.session));
                tab.requests.retain(|_, request| !gone.is_worker || request.frame != gone.target);
            }
            state.forget_lost_requests();
        });
        gone.session.fail_pending();
        if gone.target == gone.tab {
            self.attachments
                .extract_if(|_, part| part.tab == gone.tab)
                .for_each(|(_, part)| part.session.fail_pending());
        }
    }
}

/// A tab in a process of its own may show its first document before it has been told to report any.
async fn catch_up(session: Session, window: watch::Sender<WindowState>, tab: String) {
    let Ok(reply) = session.send(GetFrameTree {}).await else { return };
    let frame = reply.frame_tree.frame;
    window.send_modify(|state| {
        let has_document = !matches!(frame.url.as_str(), "" | ":" | "about:blank");
        if let Some(tab) = state.tab_mut(&tab).filter(|tab| has_document && tab.main_frame().documents_shown == 0) {
            let has_loaded = tab.main_frame().navigation == Navigation::Idle;
            tab.show_document(&frame.id, frame.address(), &frame.loader_id);
            if has_loaded {
                tab.frame_mut(&frame.id).navigation = Navigation::Idle;
            }
        }
    });
}
