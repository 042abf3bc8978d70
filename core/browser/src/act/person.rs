//! A window that a person drives, while the engine only watches.

use super::history::HistoryMove;
use crate::{
    cdp::commands::{EnableDom, EnableOverlay, GetFileInfo, GetHistory, SetInspectMode},
    identity::Purpose,
    locate::{By, Locator, Part},
    page::{DialogAnswer, Hand, Notice, Sign, Window},
    script::{Call, Deed, Intent, Look, Report, Scene, ShownText, Survey, World},
};
use futures::{FutureExt, future::BoxFuture};
use kit_util::json;
use serde_json::{Value, json};
use std::{collections::HashMap, iter, time::Duration};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until, timeout},
};

/// A page's word that it is leaving travels apart from the browser's, and may come this much later.
const WORD_DELAY: Duration = Duration::from_millis(150);
const WORD_LEAD: Duration = Duration::from_millis(500);
/// A page does not answer while it shows a dialog.
const PAGE_PATIENCE: Duration = Duration::from_secs(2);

pub struct Happening {
    pub at: Instant,
    pub tab: String,
    pub what: Happened,
}

pub enum Happened {
    Deed {
        deed: Box<Deed>,
        scene: Box<Scene>,
        replaces_last: bool,
        frames: Vec<Locator>,
        files: Vec<String>,
    },
    Released,
    DoubleClick,
    /// A dialog was closed. None where a replay would do the same unasked.
    Answered(Option<DialogAnswer>),
    Opened {
        has_opener: bool,
    },
    /// By the address bar or the browser's buttons.
    Went {
        url: String,
        way: Option<HistoryMove>,
    },
    /// Input in a frame that has no locator.
    Lost,
}

pub struct Person {
    window: Window,
    notices: mpsc::UnboundedReceiver<Notice>,
    /// The locators of each frame and of those around it.
    routes: HashMap<String, Vec<Locator>>,
}

impl Window {
    /// From now on dialogs and file choosers are left to the person.
    pub fn watch_person(&self) -> Person {
        let (sender, notices) = mpsc::unbounded_channel();
        self.update(|state| {
            state.hand = Some(Hand::new(sender));
            state.follows_new_tabs = true;
            state.tabs.iter().for_each(|tab| Hand::install(&tab.session));
        });
        Person { window: self.clone(), notices, routes: HashMap::new() }
    }

    /// Chrome itself marks the element under the pointer and takes the click, so the page sees neither.
    pub fn set_picking(&self, is_on: bool) {
        let highlight_config = json!({ "contentColor": { "r": 29, "g": 95, "b": 209, "a": 0.3 } });
        let mode = SetInspectMode { mode: if is_on { "searchForNode" } else { "none" }, highlight_config };
        self.read(|state| {
            for session in state.tabs.iter().flat_map(|tab| iter::once(&tab.session).chain(&tab.frame_sessions)) {
                session.post(EnableDom {});
                session.post(EnableOverlay {});
                session.post(mode.clone());
            }
        });
    }

    /// Those of the current tab, without its frames.
    pub async fn shown_texts(&self) -> Vec<ShownText> {
        let Ok(Some(world)) = self.with_tab(|tab| tab.main_frame().world.clone()) else { return Vec::new() };
        let texts = timeout(PAGE_PATIENCE, world.call("() => hand.texts()", Value::Null)).await;
        texts.ok().and_then(|texts| json::parse(&texts.ok()?).ok()).unwrap_or_default()
    }

    /// The id of the current tab.
    pub fn tab_id(&self) -> String {
        self.read(|state| state.current.clone())
    }

    /// None once that tab is closed.
    pub fn url_of_tab(&self, id: &str) -> Option<String> {
        self.read(|state| Some(state.tab(id)?.main_frame().url.clone()))
    }

    /// Resolves once its last tab is closed, or Chrome has ended.
    pub async fn closed(&self) {
        self.until(|state| state.is_disconnected || state.tabs.is_empty()).await;
    }
}

impl Person {
    /// Nothing is lost if this is dropped while it waits.
    pub async fn notice(&mut self) -> Option<Notice> {
        self.notices.recv().await
    }

    pub fn waiting_notice(&mut self) -> Option<Notice> {
        self.notices.try_recv().ok()
    }

    /// None for what the page did by itself.
    pub async fn interpret(&mut self, Notice { at, tab, frame, sign }: Notice) -> Option<Happening> {
        let what = match sign {
            Sign::Report(Report::Deed { deed, scene, replaces_last }) => {
                self.turn_to(&tab);
                let count = if let Deed::Upload { count } = *deed { count } else { 0 };
                match self.route(&tab, &frame).await.zip(self.files(&tab, &frame, count).await) {
                    Some((frames, files)) => Happened::Deed { deed, scene, replaces_last, frames, files },
                    None => Happened::Lost,
                }
            }
            Sign::Report(Report::DroppedFiles) => Happened::Lost,
            Sign::Report(Report::Released) => Happened::Released,
            Sign::Report(Report::DoubleClick) => Happened::DoubleClick,
            Sign::Report(Report::Entered | Report::Traversed) => {
                self.routes.remove(&frame);
                return self.route(&tab, &frame).await.and(None);
            }
            Sign::Answered(answer) => Happened::Answered(answer),
            Sign::Opened { has_opener } => Happened::Opened { has_opener },
            Sign::Navigation { from, to, kind } => {
                sleep_until(at + WORD_DELAY).await;
                let led_at = self.window.read(|state| state.hand.as_ref()?.led_at.get(&tab).copied());
                let is_first = matches!(from.as_str(), "" | "about:blank");
                if is_first || !to.starts_with("http") || led_at.is_some_and(|led_at| led_at + WORD_LEAD > at) {
                    return None;
                }
                self.turn_to(&tab);
                let way = if kind.starts_with("history") { self.direction(&from).await } else { None };
                Happened::Went { url: to, way: way.or(kind.starts_with("reload").then_some(HistoryMove::Reload)) }
            }
        };
        Some(Happening { at, tab, what })
    }

    fn turn_to(&self, tab: &str) {
        if self.window.url_of_tab(tab).is_some() {
            self.window.update(|state| state.current = tab.into());
        }
    }

    /// None for a jump over several entries.
    async fn direction(&self, from: &str) -> Option<HistoryMove> {
        let session = self.window.with_tab(|tab| tab.session.clone()).ok()?;
        for _ in 0..5 {
            // Chrome refuses while one document gives way to the next.
            if let Ok(history) = timeout(PAGE_PATIENCE, session.send(GetHistory {})).await.ok()? {
                let is_origin = |offset| {
                    let entry = history.current_index.checked_add_signed(offset).and_then(|at| history.entries.get(at));
                    entry.is_some_and(|entry| entry.url == from)
                };
                let ways = [(is_origin(1), HistoryMove::Back), (is_origin(-1), HistoryMove::Forward)];
                return if ways[0].0 == ways[1].0 { None } else { ways.into_iter().find(|it| it.0).map(|it| it.1) };
            }
            sleep(WORD_DELAY).await;
        }
        None
    }

    fn world(&self, tab: &str, frame: &str) -> Option<World> {
        self.window.read(|state| state.tab(tab)?.frames.get(frame)?.world.clone())
    }

    async fn files(&self, tab: &str, frame: &str, count: usize) -> Option<Vec<String>> {
        let mut paths = Vec::new();
        for index in 0..count {
            let file = self.world(tab, frame)?.object("index => hand.file(index)", index).await.ok()?;
            paths.push(file.session.send(GetFileInfo { object_id: file.id.clone() }).await.ok()?.path);
        }
        Some(paths)
    }

    async fn route(&mut self, tab: &str, frame: &str) -> Option<Vec<Locator>> {
        if tab == frame {
            return Some(Vec::new());
        }
        if !self.routes.contains_key(frame) {
            let route = timeout(PAGE_PATIENCE, self.route_from(tab, self.world(tab, tab)?, frame)).await.ok()??;
            self.routes.insert(frame.into(), route);
        }
        self.routes.get(frame).cloned()
    }

    fn route_from<'a>(&'a self, tab: &'a str, world: World, wanted: &'a str) -> BoxFuture<'a, Option<Vec<Locator>>> {
        async move {
            let frames = Locator { by: By::Css, value: "iframe, frame".into(), options: None, index: None };
            let path = &[Part::Locator(frames)];
            let survey = Call::Survey(Survey { path, purpose: Purpose::Wait, like: None, describes_rows: false });
            let Look::Surveyed { candidates, .. } = world.ask(&survey).await.ok()? else { return None };
            for index in 0..candidates.len() {
                world.ask(&Call::Adopt { index, intent: Intent::Find }).await.ok()?;
                let Ok(Some(frame)) = world.held_frame(0).await else { continue };
                let inner = match self.world(tab, &frame) {
                    _ if frame == wanted => Some(Vec::new()),
                    Some(inside) => self.route_from(tab, inside, wanted).await,
                    None => None,
                };
                if let Some(inner) = inner
                    && let Look::Route { locator } = world.ask(&Call::Route { index, scope: &[] }).await.ok()?
                {
                    return Some([vec![locator], inner].concat());
                }
            }
            None
        }
        .boxed()
    }
}
