//! Answers every request with an empty page, so that an origin's storage can be written without a visit to it.

use super::handler::{Answer, Handler, Paused, Reply};
use crate::cdp::{commands::RequestPattern, events::Header};

#[derive(Default)]
pub struct BlankPages {
    pub is_on: bool,
}

impl Handler for BlankPages {
    fn patterns(&self) -> Vec<RequestPattern> {
        self.is_on.then(RequestPattern::default).into_iter().collect()
    }

    fn answer(&mut self, _: &Paused) -> Option<Answer> {
        let headers = vec![Header { name: "content-type".into(), value: "text/html".into() }];
        self.is_on.then(|| Answer::Reply(Reply { status: 200, headers, body: String::new() }))
    }
}
