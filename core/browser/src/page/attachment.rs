//! Applies one target's events to its window's state.

use super::{
    dialog::Dialog,
    network::Source,
    state::WindowState,
    tab::{Navigation, Tab},
    traces::Traces,
};
use crate::{
    cdp::{
        Session,
        commands::{ClosePage, HandleDialog},
        events::{self, Remote, parse},
    },
    intercept::SocketReport,
    intercept::{Answer, Paused},
    script::{FRAME_BINDING, SOCKET_BINDING, WORLD_NAME, World},
};
use tokio::{sync::watch, time::Instant};

const MAX_DIALOGS_LISTED: usize = 50;

/// A tab, or a frame or worker of one that runs in another process.
pub struct Attachment {
    pub window: watch::Sender<WindowState>,
    pub session: Session,
    pub tab: String,
    pub target: String,
    pub is_worker: bool,
}

impl Attachment {
    fn close_if_unused(&self, state: &mut WindowState) {
        if state.tabs.len() > 1 && state.tab(&self.tab).is_some_and(|tab| tab.main_frame().documents_shown == 0) {
            state.remove_tab(&self.tab);
            state.forget_lost_requests();
            self.session.post(ClosePage {});
        }
    }

    /// None if the event changed nothing that a step may be waiting for.
    pub fn apply(&self, state: &mut WindowState, method: &str, params: &str) -> Option<()> {
        if let Some(hand) = &mut state.hand
            && let Some(tab) = state.tabs.iter().find(|tab| tab.id == self.tab)
            && hand.hear(tab, &self.session, &self.target, method, params).is_some()
        {
            return None;
        }
        match method.split_once('.')? {
            ("Page", "javascriptDialogOpening") => self.answer_dialog(state, parse(params)?),
            ("Page", "downloadWillBegin") => {
                state.traces.note_lasting();
                state.downloads.begin(parse(params)?);
                // A tab opened only for a download stays blank; a full Chrome closes it too.
                self.close_if_unused(state);
            }
            ("Page", "fileChooserOpened") => state.file_chooser = Some((self.session.clone(), parse(params)?)),
            ("Page", event) => {
                let tab = state.tabs.iter_mut().find(|tab| tab.id == self.tab)?;
                self.on_page(tab, &mut state.traces, event, params)?;
                state.forget_lost_requests();
            }
            ("Runtime", event) => self.on_runtime(state, event, params)?,
            ("Network", event) => {
                let source = Source { tab: &self.tab, target: &self.target, is_worker: self.is_worker };
                source.apply(state, event, params)?;
            }
            ("Inspector", "targetCrashed") => {
                let tab = state.tab_mut(&self.tab)?;
                tab.has_crashed |= self.target == self.tab;
                tab.forget_worlds(|world| world.session.is(&self.session));
                self.session.fail_pending();
            }
            ("Fetch", "requestPaused") => self.answer_request(state, parse(params)?),
            ("Fetch", "authRequired") => state.handlers.basic_auth.answer_challenge(&self.session, parse(params)?),
            _ => return None,
        }
        Some(())
    }

    fn answer_request(&self, state: &mut WindowState, event: events::RequestPaused) {
        if event.response_status_code.is_some() || event.response_error_reason.is_some() {
            return state.handlers.tape.keep_reply(&self.session, event);
        }
        let frame = state.tab(&self.tab).and_then(|tab| tab.frames.get(&event.frame_id));
        let request = Paused {
            request: &event.request,
            is_data: matches!(event.resource_type.as_str(), "XHR" | "Fetch"),
            frame: &event.frame_id,
            is_document: event.resource_type == "Document",
            is_main_frame: event.frame_id == self.tab,
            is_led_by_user: frame.is_some_and(|frame| frame.is_led_by_user),
        };
        let answer = state.handlers.answer(&request);
        answer.send(&self.session, event.request_id);
        if matches!(answer, Answer::Abort) && request.is_main_frame {
            self.close_if_unused(state);
        }
    }

    fn answer_dialog(&self, state: &mut WindowState, dialog: events::DialogOpening) {
        let accept = state.dialog_answer.accept || matches!(dialog.r#type.as_str(), "alert" | "beforeunload");
        let prompt_text = state.dialog_answer.text.clone().or(dialog.default_prompt);
        self.session.post(HandleDialog { accept, prompt_text });
        if state.dialogs.len() < MAX_DIALOGS_LISTED {
            state.dialogs.push(Dialog { r#type: dialog.r#type, message: dialog.message, accepted: accept });
        }
    }

    fn on_page(&self, tab: &mut Tab, traces: &mut Traces, event: &str, params: &str) -> Option<()> {
        match event {
            "frameRequestedNavigation" => {
                let event = parse::<events::NavigationRequested>(params).filter(|it| it.disposition == "currentTab")?;
                let frame = tab.frame_mut(&event.frame_id);
                frame.is_led_by_user = event.reason == "anchorClick" || event.reason.starts_with("formSubmission");
                frame.is_unseen = false;
                // The page's word and the browser's travel apart, and may come in either order.
                if !matches!(frame.navigation, Navigation::Started { .. }) {
                    frame.navigation = Navigation::Requested(Instant::now());
                }
            }
            "frameStartedNavigating" => {
                let event: events::NavigationStarted = parse(params)?;
                match event.navigation_type.as_str() {
                    "sameDocument" => return None,
                    "historySameDocument" => {
                        tab.frame_mut(&event.frame_id).navigation = Navigation::Requested(Instant::now())
                    }
                    _ => tab.start_navigation(&event.frame_id, event.url, event.loader_id),
                }
            }
            "frameNavigated" => {
                let events::Navigated { frame } = parse(params)?;
                traces.note_document(&frame.address());
                tab.show_document(&frame.id, frame.address(), &frame.loader_id);
            }
            "navigatedWithinDocument" => {
                let event: events::NavigatedWithin = parse(params)?;
                let frame = tab.frame_mut(&event.frame_id);
                frame.url = event.url;
                // `pushState` does not stand in for a navigation that was asked for.
                if matches!(frame.navigation, Navigation::Requested(_))
                    && event.navigation_type.as_deref() != Some("historyApi")
                {
                    frame.navigation = Navigation::Idle;
                }
            }
            "domContentEventFired" => tab.frames.get_mut(&self.target)?.is_parsed = true,
            "loadEventFired" => {
                tab.end_document_request(&self.target);
                let frame =
                    tab.frames.get_mut(&self.target).filter(|it| matches!(it.navigation, Navigation::Loading(_)))?;
                frame.navigation = Navigation::Idle;
            }
            "frameStoppedLoading" => {
                let id = parse::<events::OfFrame>(params)?.frame_id;
                tab.end_document_request(&id);
                let frame = tab.frames.get_mut(&id)?;
                if !matches!(frame.navigation, Navigation::Requested(_)) {
                    frame.navigation = Navigation::Idle;
                }
            }
            "frameDetached" => {
                let event = parse::<events::FrameDetached>(params).filter(|it| it.reason.as_deref() != Some("swap"))?;
                tab.remove_frame(&event.frame_id);
            }
            _ => return None,
        }
        Some(())
    }

    fn on_runtime(&self, state: &mut WindowState, event: &str, params: &str) -> Option<()> {
        match event {
            "executionContextCreated" => {
                let context =
                    parse::<events::ContextCreated>(params).filter(|it| it.context.name == WORLD_NAME)?.context;
                let frame = context.aux_data?.frame_id;
                let world = World::new(self.session.clone(), &context.unique_id, &frame);
                state.tab_mut(&self.tab)?.frame_mut(&frame).world = Some(world);
            }
            "executionContextDestroyed" => {
                let gone = parse::<events::ContextDestroyed>(params)?.execution_context_unique_id;
                state.tab_mut(&self.tab)?.forget_worlds(|world| *world.id == gone);
            }
            "executionContextsCleared" => {
                state.tab_mut(&self.tab)?.forget_worlds(|world| world.session.is(&self.session))
            }
            "bindingCalled" => {
                let events::BindingCalled { name, payload, execution_context_id } = parse(params)?;
                if name == SOCKET_BINDING {
                    let report: SocketReport = parse(&payload)?;
                    let logged = report.log_in(&mut state.traffic, execution_context_id);
                    state.handlers.tape.answer_socket(&self.session, execution_context_id, report);
                    return logged;
                }
                if name == FRAME_BINDING {
                    if payload == "painted" {
                        state.frames.paint_asked_at = Some(Instant::now())
                    } else {
                        state.frames.hurry()
                    }
                    return None;
                }
                state.landing.get_or_insert(parse(&payload)?);
            }
            "consoleAPICalled" => {
                let event: events::ConsoleCalled = parse(params)?;
                let words: Vec<_> = event.args.into_iter().map(Remote::into_text).collect();
                state.diagnostics.log(&event.r#type, &words.join(" "));
                return None;
            }
            "exceptionThrown" => {
                state
                    .diagnostics
                    .log_exception(&parse::<events::ExceptionThrown>(params)?.exception_details.into_text());
                return None;
            }
            _ => return None,
        }
        Some(())
    }
}
