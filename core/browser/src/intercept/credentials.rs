//! HTTP authentication. Left in a page's address, credentials would make its relative `fetch` calls throw.

use super::handler::{Answer, Handler, Paused};
use crate::{
    cdp::{
        Session,
        commands::{ChallengeResponse, ContinueWithAuth, RequestPattern},
        events::AuthRequired,
    },
    origin::origin_of_address,
};
use percent_encoding::percent_decode_str;
use std::collections::{HashMap, HashSet};
use url::Url;

#[derive(Clone, Debug, PartialEq)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

/// Removes `user:password@` from an address.
pub fn take_credentials(url: &mut Url) -> Option<Credentials> {
    let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let credentials = Credentials { user: decode(url.username()), password: decode(url.password().unwrap_or("")) };
    url.set_username("").and(url.set_password(None)).ok()?;
    (!credentials.user.is_empty() || !credentials.password.is_empty()).then_some(credentials)
}

#[derive(Default)]
pub struct BasicAuth {
    by_origin: HashMap<String, Credentials>,
    pub for_proxy: Option<Credentials>,
    /// A second challenge to one of these requests means that the credentials are wrong.
    answered: HashSet<(String, bool)>,
}

impl BasicAuth {
    pub fn is_on(&self) -> bool {
        !self.by_origin.is_empty() || self.for_proxy.is_some()
    }

    pub fn add(&mut self, origin: String, credentials: Credentials) {
        self.by_origin.insert(origin, credentials);
    }

    pub fn answer_challenge(&mut self, session: &Session, event: AuthRequired) {
        let AuthRequired { request_id, request, auth_challenge } = event;
        let is_proxy = auth_challenge.source.as_deref() == Some("Proxy");
        let known =
            if is_proxy { self.for_proxy.as_ref() } else { self.by_origin.get(&origin_of_address(&request.url)) };
        let response = match known.filter(|_| self.answered.insert((request_id.clone(), is_proxy))) {
            Some(Credentials { user, password }) => ChallengeResponse {
                response: "ProvideCredentials",
                username: Some(user.clone()),
                password: Some(password.clone()),
            },
            None => ChallengeResponse { response: "CancelAuth", ..ChallengeResponse::default() },
        };
        session.post(ContinueWithAuth { request_id, auth_challenge_response: response });
    }
}

impl Handler for BasicAuth {
    /// Chrome reports a challenge only for a request that it has held back.
    fn patterns(&self) -> Vec<RequestPattern> {
        let within = |origin| RequestPattern { url_pattern: Some(format!("{origin}/*")), ..Default::default() };
        self.by_origin.keys().map(within).chain(self.for_proxy.iter().map(|_| RequestPattern::default())).collect()
    }

    fn answer(&mut self, _: &Paused) -> Option<Answer> {
        None
    }
}

#[test]
fn credentials_leave_the_address_and_are_decoded() {
    let mut url: Url = "http://ann:p%40ss@shop.test/a".parse().unwrap();
    assert_eq!(take_credentials(&mut url), Some(Credentials { user: "ann".into(), password: "p@ss".into() }));
    assert_eq!((url.as_str(), take_credentials(&mut url.clone())), ("http://shop.test/a", None));
}
