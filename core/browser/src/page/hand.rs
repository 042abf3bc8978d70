//! Gathers the signs of what a person does in a window, each with its time among the window's requests.

use super::{dialog::DialogAnswer, tab::Tab};
use crate::{
    cdp::{
        Session,
        commands::{AddBinding, AddScript, CallMethod, InterceptFileChooser, ReportFileChoosers, ResolveNodeIn},
        events::{self, parse},
    },
    script::{DEED_BINDING, HAND_SCRIPT, Report, WORLD_NAME},
};
use std::collections::HashMap;
use tokio::{sync::mpsc, time::Instant};

pub struct Notice {
    pub at: Instant,
    pub tab: String,
    pub frame: String,
    pub sign: Sign,
}

pub enum Sign {
    Report(Report),
    Navigation { from: String, to: String, kind: String },
    Answered(Option<DialogAnswer>),
    Opened { has_opener: bool },
}

pub struct Hand {
    notices: mpsc::UnboundedSender<Notice>,
    /// The frame of each isolated world, by its target and its number there.
    frames: HashMap<(String, i64), String>,
    /// When each tab's page last set off somewhere by itself.
    pub led_at: HashMap<String, Instant>,
    /// The kind of the dialog that is open.
    dialog: String,
}

impl Hand {
    pub fn new(notices: mpsc::UnboundedSender<Notice>) -> Self {
        Self { notices, frames: HashMap::new(), led_at: HashMap::new(), dialog: String::new() }
    }

    pub fn install(session: &Session) {
        session.post(InterceptFileChooser { enabled: false });
        session.post(ReportFileChoosers { enable_file_chooser_opened_event: true });
        session.post(AddBinding { name: DEED_BINDING, execution_context_name: WORLD_NAME });
        session.post(AddScript { source: HAND_SCRIPT, world_name: Some(WORLD_NAME), run_immediately: true });
    }

    pub(super) fn note(&self, tab: &Tab, frame: &str, sign: Sign) {
        let _ = self.notices.send(Notice { at: Instant::now(), tab: tab.id.clone(), frame: frame.into(), sign });
    }

    /// Some if the event is the person's affair alone.
    pub(super) fn hear(
        &mut self,
        tab: &Tab,
        session: &Session,
        target: &str,
        method: &str,
        params: &str,
    ) -> Option<()> {
        match method {
            "Runtime.executionContextCreated" => {
                let context =
                    parse::<events::ContextCreated>(params).filter(|it| it.context.name == WORLD_NAME)?.context;
                self.frames.insert((target.into(), context.id), context.aux_data?.frame_id);
            }
            "Runtime.bindingCalled" => {
                let call = parse::<events::BindingCalled>(params).filter(|it| it.name == DEED_BINDING)?;
                let frame = self.frames.get(&(target.into(), call.execution_context_id)).unwrap_or(&tab.id);
                match parse(&call.payload)? {
                    Report::Traversed => drop(self.led_at.insert(tab.id.clone(), Instant::now())),
                    report => self.note(tab, frame, Sign::Report(report)),
                }
                return Some(());
            }
            "Page.frameRequestedNavigation" => {
                let event: events::NavigationRequested = parse(params)?;
                if event.frame_id == tab.id && event.disposition == "currentTab" {
                    self.led_at.insert(tab.id.clone(), Instant::now());
                }
            }
            "Page.frameStartedNavigating" => {
                let event = parse::<events::NavigationStarted>(params).filter(|it| it.frame_id == tab.id)?;
                let from = tab.main_frame().url.clone();
                self.note(tab, &tab.id, Sign::Navigation { from, to: event.url, kind: event.navigation_type });
            }
            "Page.frameNavigated" | "Page.documentOpened" | "Page.frameStoppedLoading" => {
                tab.worlds().for_each(|world| world.tell("() => globalThis.hand?.listen()"));
            }
            "Page.javascriptDialogOpening" => {
                self.dialog = parse::<events::DialogOpening>(params)?.r#type;
                return Some(());
            }
            "Page.javascriptDialogClosed" => {
                let events::DialogClosed { result: accept, user_input } = parse(params)?;
                let text = (self.dialog == "prompt").then_some(user_input);
                let is_question = text.is_some() || self.dialog == "confirm";
                self.note(
                    tab,
                    &tab.id,
                    Sign::Answered((accept && is_question).then_some(DialogAnswer { accept, text })),
                );
            }
            "Page.fileChooserOpened" => {
                let input = parse::<events::ChooserOpened>(params)?.backend_node_id?;
                self.offer(session, target, input, "function () { hand.followChooser(this) }");
            }
            "Overlay.inspectNodeRequested" => {
                let node = parse::<events::NodePicked>(params)?.backend_node_id;
                self.offer(session, target, node, "function () { hand.pick(this) }");
            }
            _ => {}
        }
        None
    }

    /// Calls a method of the node in each world of the target. The one whose document holds it takes it.
    fn offer(&self, session: &Session, target: &str, backend_node_id: u64, function_declaration: &'static str) {
        for (_, id) in self.frames.keys().filter(|(owner, _)| owner == target) {
            let resolved = session.send(ResolveNodeIn { backend_node_id, execution_context_id: *id });
            let session = session.clone();
            tokio::spawn(async move {
                if let Some(object_id) = resolved.await.ok().and_then(|it| it.object.object_id) {
                    session.post(CallMethod { function_declaration, object_id, await_promise: false });
                }
            });
        }
    }
}
