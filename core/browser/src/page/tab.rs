use super::polls::Polls;
use crate::{cdp::Session, script::World};
use std::{collections::HashMap, time::Duration};
use tokio::time::Instant;

/// A page may ask for a navigation that Chrome then drops without a word.
const START_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Navigation {
    #[default]
    Idle,
    Requested(Instant),
    /// Under way, with the old document still showing.
    Started {
        url: String,
        loader: Option<String>,
    },
    /// The new document is there, and its load event is still to come.
    Loading(Instant),
}

impl Navigation {
    /// When a navigation that is only requested is to be taken as dropped.
    pub fn lapses_at(&self) -> Option<Instant> {
        if let Self::Requested(at) = self { Some(*at + START_PATIENCE) } else { None }
    }

    /// Whether the document on show is about to be replaced.
    pub fn is_leaving(&self) -> bool {
        matches!(self, Self::Started { .. }) || self.lapses_at().is_some_and(|lapse| Instant::now() < lapse)
    }
}

#[derive(Default)]
pub struct Frame {
    pub url: String,
    pub world: Option<World>,
    pub navigation: Navigation,
    /// Set when a link or a form, rather than the page itself, began the navigation.
    pub is_led_by_user: bool,
    /// Set when such a navigation was found to be in a frame that is not drawn.
    pub is_unseen: bool,
    /// Whether all of the markup of the document on show has been read.
    pub is_parsed: bool,
    /// Of the latest document that was asked for, once it has one.
    pub status: Option<u16>,
    pub documents_shown: u64,
    pub shown_at: Option<Instant>,
    /// Of the document on show. It is also the id of that document's request.
    loader: String,
    /// Why the latest address could not be fetched.
    pub fetch_error: Option<String>,
    pub is_fetch_error_told: bool,
}

pub struct OpenRequest {
    pub method: String,
    pub url: String,
    pub frame: String,
    pub loader: String,
    pub is_stream: bool,
    pub is_answered: bool,
    pub is_poll: bool,
}

impl OpenRequest {
    pub fn breaks_quiet(&self) -> bool {
        !self.is_stream && !self.is_poll
    }
}

pub struct Tab {
    /// Also the id of its main frame.
    pub id: String,
    pub session: Session,
    /// Those of its frames that run in other processes.
    pub frame_sessions: Vec<Session>,
    pub opener: Option<String>,
    pub frames: HashMap<String, Frame>,
    pub requests: HashMap<String, OpenRequest>,
    pub network_changed_at: Instant,
    pub polls: Polls,
    pub has_crashed: bool,
}

impl Tab {
    pub fn new(id: String, session: Session, opener: Option<String>) -> Self {
        let frames = HashMap::from([(id.clone(), Frame { url: "about:blank".into(), ..Frame::default() })]);
        Self {
            id,
            session,
            frame_sessions: Vec::new(),
            opener,
            frames,
            requests: HashMap::new(),
            network_changed_at: Instant::now(),
            polls: Polls::default(),
            has_crashed: false,
        }
    }

    pub fn main_frame(&self) -> &Frame {
        &self.frames[&self.id]
    }

    pub fn frame_mut(&mut self, id: &str) -> &mut Frame {
        self.frames.entry(id.to_owned()).or_default()
    }

    pub fn worlds(&self) -> impl Iterator<Item = &World> {
        self.frames.values().filter_map(|frame| frame.world.as_ref())
    }

    pub fn unfinished_requests(&self) -> impl Iterator<Item = &OpenRequest> {
        self.requests.values().filter(|request| !request.is_stream && !request.is_answered)
    }

    pub(super) fn forget_worlds(&mut self, is_gone: impl Fn(&World) -> bool) {
        for frame in self.frames.values_mut() {
            frame.world.take_if(|world| is_gone(world));
        }
    }

    pub(super) fn start_navigation(&mut self, frame: &str, url: String, loader: String) {
        let frame = self.frame_mut(frame);
        frame.navigation = Navigation::Started { url, loader: Some(loader) };
        (frame.fetch_error, frame.is_fetch_error_told) = (None, false);
    }

    /// Chrome does not always report the end of what the old document had open.
    pub(super) fn show_document(&mut self, id: &str, url: String, loader: &str) {
        let is_main = id == self.id;
        if is_main {
            self.frames.retain(|other, _| other == id);
        }
        self.requests.retain(|_, request| request.loader == loader || !(is_main || request.frame == id));
        let frame = self.frame_mut(id);
        frame.url = url;
        frame.documents_shown += 1;
        frame.is_parsed = false;
        frame.shown_at = Some(Instant::now());
        frame.loader = loader.into();
        let has_successor =
            matches!(&frame.navigation, Navigation::Started { loader: Some(next), .. } if next != loader);
        if !has_successor {
            frame.navigation = Navigation::Loading(Instant::now());
        }
    }

    /// Chrome does not report the end of a document's own request if it overtook a new tab's set-up.
    pub(super) fn end_document_request(&mut self, frame: &str) {
        if let Some(loader) = self.frames.get(frame).map(|frame| frame.loader.clone()) {
            self.end_request(&loader);
        }
    }

    pub(super) fn remove_frame(&mut self, id: &str) {
        if id != self.id {
            self.frames.remove(id);
            self.requests.retain(|_, request| request.frame != id);
        }
    }

    pub(super) fn end_request(&mut self, id: &str) -> Option<OpenRequest> {
        let request = self.requests.remove(id)?;
        self.polls.note_end(&request.method, &request.url);
        if request.breaks_quiet() {
            self.network_changed_at = Instant::now();
        }
        Some(request)
    }
}
