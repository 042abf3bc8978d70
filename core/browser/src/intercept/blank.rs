//! Answers every request with an empty page, so that an origin's storage can be written without a visit to it.

use super::handler::{Answer, Handler, Paused};
use crate::cdp::commands::RequestPattern;

#[derive(Default)]
pub struct BlankPages {
    pub is_on: bool,
}

impl Handler for BlankPages {
    fn patterns(&self) -> Vec<RequestPattern> {
        self.is_on.then(RequestPattern::default).into_iter().collect()
    }

    fn answer(&mut self, _: &Paused) -> Option<Answer> {
        self.is_on.then_some(Answer::EmptyPage)
    }
}
