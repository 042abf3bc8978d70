//! Answers requests as a test has said to.

use super::handler::{Answer, Handler, Paused, Reply};
use crate::{
    cdp::{commands::RequestPattern, events::Header},
    locate::UrlPattern,
    origin::origin_of_address,
};
use base64::{Engine, prelude::BASE64_STANDARD};

pub struct Mock {
    pub url: UrlPattern,
    pub method: Option<String>,
    /// None fails the request, as a network that is down would.
    pub reply: Option<MockReply>,
    /// For one that holds a secret: the only origin that it answers for, and that may read the answer.
    pub origin: Option<String>,
}

pub struct MockReply {
    pub status: u16,
    pub content_type: String,
    pub body: String,
}

#[derive(Default)]
pub struct Mocks(Vec<Mock>);

impl Mocks {
    pub fn add(&mut self, mock: Mock) {
        self.0.push(mock);
    }

    pub fn is_on(&self) -> bool {
        !self.0.is_empty()
    }

    /// The latest that matches.
    pub fn find(&self, method: &str, url: &str) -> Option<&Mock> {
        self.0.iter().rfind(|mock| {
            mock.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
                && mock.origin.as_ref().is_none_or(|own| *own == origin_of_address(url))
                && mock.url.matches(url).unwrap_or(false)
        })
    }
}

impl Handler for Mocks {
    fn patterns(&self) -> Vec<RequestPattern> {
        self.is_on().then(RequestPattern::default).into_iter().collect()
    }

    fn answer(&mut self, Paused { request, .. }: &Paused) -> Option<Answer> {
        let announced = request.headers.get("access-control-request-method").filter(|_| request.method == "OPTIONS");
        let mock = self.find(announced.unwrap_or(&request.method), &request.url)?;
        let header = |name: &str, value: &str| Header { name: name.into(), value: value.into() };
        let mut headers = vec![header("cache-control", "no-cache")];
        if let Some(origin) = request.headers.get("origin").filter(|_| mock.origin.is_none()) {
            headers.push(header("access-control-allow-origin", origin));
            headers.push(header("access-control-allow-credentials", "true"));
        }
        if let Some(method) = announced {
            let asked_for = request.headers.get("access-control-request-headers");
            headers.push(header("access-control-allow-methods", method));
            headers.extend(asked_for.map(|names| header("access-control-allow-headers", names)));
            return Some(Answer::Reply(Reply { status: 204, headers, body: String::new() }));
        }
        let Some(MockReply { status, content_type, body }) = &mock.reply else { return Some(Answer::Fail) };
        headers.push(header("content-type", content_type));
        Some(Answer::Reply(Reply { status: *status, headers, body: BASE64_STANDARD.encode(body) }))
    }
}
