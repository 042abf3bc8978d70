//! The handlers of one window, in the order that they are asked.

use super::{
    blank, credentials, fence,
    handler::{Answer, Handler, Paused},
    headers, mock, probation, tape,
};
use crate::cdp::{
    CdpError, Session,
    commands::{DisableFetch, EnableFetch, RequestPattern},
};
use futures::{FutureExt, TryFutureExt, future::BoxFuture};

#[derive(Default)]
pub struct Handlers {
    pub blank: blank::BlankPages,
    pub fence: fence::Fence,
    pub probation: probation::Probation,
    pub mocks: mock::Mocks,
    pub tape: tape::Tape,
    pub basic_auth: credentials::BasicAuth,
    pub headers: headers::ExtraHeaders,
}

impl Handlers {
    fn chain(&mut self) -> [&mut dyn Handler; 7] {
        [
            &mut self.blank,
            &mut self.fence,
            &mut self.probation,
            &mut self.mocks,
            &mut self.tape,
            &mut self.basic_auth,
            &mut self.headers,
        ]
    }

    fn patterns(&mut self) -> Vec<RequestPattern> {
        self.chain().iter().flat_map(|handler| handler.patterns()).collect()
    }

    /// For a new tab or frame, which holds back nothing yet.
    pub fn install(&mut self, session: &Session) {
        if !self.patterns().is_empty() {
            drop(self.reinstall(session));
        }
    }

    /// Tells a tab or frame which requests to hold back from now on.
    pub fn reinstall(&mut self, session: &Session) -> BoxFuture<'static, Result<(), CdpError>> {
        let patterns = self.patterns();
        if patterns.is_empty() {
            return session.send(DisableFetch {}).map_ok(drop).boxed();
        }
        let handle_auth_requests = self.basic_auth.is_on();
        session.send(EnableFetch { patterns, handle_auth_requests }).map_ok(drop).boxed()
    }

    pub fn answer(&mut self, request: &Paused) -> Answer {
        self.chain().into_iter().find_map(|handler| handler.answer(request)).unwrap_or(Answer::Continue)
    }
}
