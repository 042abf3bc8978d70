//! Keeps a window's tabs and frames on a set of origins. A page's own requests are left alone.

use super::handler::{Answer, Handler, Paused};
use crate::{cdp::commands::RequestPattern, origin::origin_of_address};
use std::collections::HashMap;

#[derive(Default)]
pub struct Fence {
    /// None while there is no fence.
    origins: Option<Vec<String>>,
    /// While the first page loads, the tab may follow redirects. This is where the latest one led.
    arriving_at: Option<String>,
    /// Where a step last tried to go and could not.
    refused: Option<String>,
    /// The origin that each frame was kept from.
    refused_frames: HashMap<String, String>,
}

impl Fence {
    pub fn set(&mut self, origins: Option<Vec<String>>) {
        (self.origins, self.arriving_at) = (origins, None);
    }

    /// Until the next `set`, the tab may go anywhere, and takes its frames along.
    pub fn open_for_arrival(&mut self) {
        self.arriving_at = Some(String::new());
    }

    pub fn admits(&self, origin: &str) -> bool {
        self.origins.as_ref().is_none_or(|origins| origins.iter().chain(&self.arriving_at).any(|it| it == origin))
    }

    pub fn take_refused(&mut self) -> Option<String> {
        self.refused.take()
    }

    /// The origin outside the fence that a frame shows, or was to show. `url` is the frame's address.
    pub fn foreign_origin(&self, frame: &str, url: &str) -> Option<String> {
        let origin = origin_of_address(url);
        let origin = if origin.starts_with("http") { &origin } else { self.refused_frames.get(frame)? };
        (!self.admits(origin)).then(|| origin.clone())
    }
}

impl Handler for Fence {
    fn patterns(&self) -> Vec<RequestPattern> {
        let documents = |_| RequestPattern { resource_type: Some("Document"), ..Default::default() };
        self.origins.iter().map(documents).collect()
    }

    fn answer(&mut self, request: &Paused) -> Option<Answer> {
        let origin = origin_of_address(&request.request.url);
        if let Some(arriving_at) = self.arriving_at.as_mut().filter(|_| request.is_main_frame && request.is_document) {
            arriving_at.clone_from(&origin);
        }
        if !request.is_document || self.admits(&origin) {
            return None;
        }
        // A widget that the page embeds by itself is no fault of the step.
        if request.is_main_frame || request.is_led_by_user {
            self.refused = Some(origin.clone());
        }
        if !request.is_main_frame {
            self.refused_frames.insert(request.frame.into(), origin);
        }
        Some(Answer::Abort)
    }
}
