//! Stops a write that the recording did not make, while it is in doubt whether a step has the right element.

use super::handler::{Answer, Handler, Paused};
use crate::cdp::commands::RequestPattern;
use std::sync::Arc;

/// Is given a request's method and address, and whether it carries credentials.
pub type Forbids = Arc<dyn Fn(&str, &str, bool) -> bool + Send + Sync>;

#[derive(Default)]
pub struct Probation {
    pub forbids: Option<Forbids>,
    pub stopped: Option<(String, String)>,
}

impl Handler for Probation {
    fn patterns(&self) -> Vec<RequestPattern> {
        self.forbids.iter().map(|_| RequestPattern::default()).collect()
    }

    fn answer(&mut self, paused: &Paused) -> Option<Answer> {
        let (forbids, request) = (self.forbids.as_ref()?, paused.request);
        let has_credentials = request.headers.has("cookie") || request.headers.has("authorization");
        if !(paused.is_document || paused.is_data) || !forbids(&request.method, &request.url, has_credentials) {
            return None;
        }
        self.stopped.get_or_insert((request.method.clone(), request.url.clone()));
        Some(Answer::Abort)
    }
}
