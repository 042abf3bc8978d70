//! Adds headers to the requests for one origin. Chrome asks anew at each redirect, so they follow none.

use super::handler::{Answer, Handler, Paused};
use crate::{
    cdp::{commands::RequestPattern, events::Header},
    origin::origin_of_address,
};

#[derive(Default)]
pub struct ExtraHeaders {
    pub origin: String,
    pub added: Vec<(String, String)>,
}

impl Handler for ExtraHeaders {
    fn patterns(&self) -> Vec<RequestPattern> {
        let within = |_| RequestPattern { url_pattern: Some(format!("{}/*", self.origin)), ..Default::default() };
        self.added.first().map(within).into_iter().collect()
    }

    /// A header that the page has set itself stays as it is.
    fn answer(&mut self, Paused { request, .. }: &Paused) -> Option<Answer> {
        (!self.added.is_empty() && origin_of_address(&request.url) == self.origin).then(|| {
            let added = self.added.iter().filter(|(name, _)| !request.headers.has(name)).cloned();
            Answer::ContinueWith(
                request.headers.pairs().chain(added).map(|(name, value)| Header { name, value }).collect(),
            )
        })
    }
}
