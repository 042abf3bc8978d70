//! What is kept of the pages for a report. None of it is in the protocol's lines.

use crate::secrets::Masking;
use kit_browser::{Target, View};
use kit_report::{Mark, Picture, Request};
use std::sync::{Arc, Weak};
use tokio::time::Instant;

pub struct Photo {
    pub view: View,
    /// All the text that it may show.
    pub shown: String,
}

impl Photo {
    /// Judged only now, since a text may have turned out to be a secret after the picture was taken.
    pub fn unless_secret(&self, masking: &Masking) -> Option<Picture> {
        let element = self.view.element.map(|[left, top, width, height]| Mark { left, top, width, height });
        (!masking.would_hide(&self.shown)).then(|| Picture { screenshot: Some(self.view.jpeg.clone()), element })
    }
}

#[derive(Clone, Default)]
pub struct SeenInStep {
    pub began: Option<Instant>,
    /// What it failed on.
    pub target: Option<Target>,
    /// The element that a heal took.
    pub healed: Option<Arc<Photo>>,
    /// The page after it, for as long as the test's album has room.
    pub after: Weak<Photo>,
    /// Their times count from the start of the block.
    pub requests: Vec<Request>,
    /// The titles of the steps that it would have gone on to.
    pub not_run: Vec<String>,
}

#[derive(Default)]
pub struct SeenInBlock {
    /// How many of its entries were begun.
    pub begun: usize,
    pub not_run: Vec<String>,
    /// These three are of the page when it failed.
    pub photo: Option<Photo>,
    pub page_url: Option<String>,
    pub page_text: Option<String>,
}
