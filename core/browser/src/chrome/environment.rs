//! What a window starts with.

use crate::{
    act::StorageState,
    intercept::{Credentials, Tape},
    page::{Emulation, WindowState},
};

/// What it takes to reach a site that is not public.
#[derive(Clone, Default)]
pub struct Access {
    pub headers: Vec<(String, String)>,
    pub credentials: Option<Credentials>,
    pub proxy_credentials: Option<Credentials>,
    pub ignores_https_errors: bool,
}

#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub storage: Option<&'a StorageState>,
    pub emulation: &'a Emulation,
    /// All of the window's traffic goes through this.
    pub proxy: Option<&'a str>,
    pub access: &'a Access,
    /// The only origin that gets the headers and credentials of `access`.
    pub home: &'a str,
    pub is_for_stranger: bool,
    /// Whether to log requests.
    pub watches_traffic: bool,
    /// Whether to follow the timers that input starts.
    pub follows_timers: bool,
    /// Whether to note which elements listen for the pointer.
    pub follows_listeners: bool,
    /// False for a window that may get wheel input, which can stall Chrome for good while it takes frames on demand.
    pub may_be_fast: bool,
    /// The clipboard belongs to a whole browser, so such a window shares its browser with none.
    pub may_paste: bool,
    pub tape: Option<&'a Tape>,
}

impl Environment<'_> {
    /// False if it needs something that belongs to a whole context, and that an earlier or later window must not have.
    pub(super) fn may_share_context(&self) -> bool {
        let has_own_network = self.proxy.is_some() || self.access.ignores_https_errors;
        !self.is_for_stranger && !has_own_network && self.emulation.geolocation.is_none()
    }

    pub(super) fn apply_to(&self, state: &mut WindowState) {
        let Self { access, home, .. } = *self;
        state.is_for_stranger = self.is_for_stranger;
        state.is_proxied = self.proxy.is_some();
        state.follows_timers = self.follows_timers;
        state.follows_listeners = self.follows_listeners;
        state.traffic.is_watched = self.watches_traffic;
        state.ignores_https_errors = access.ignores_https_errors;
        let handlers = &mut state.handlers;
        handlers.tape = self.tape.cloned().unwrap_or_default();
        (handlers.headers.origin, handlers.headers.added) = (home.into(), access.headers.clone());
        handlers.basic_auth.for_proxy.clone_from(&access.proxy_credentials);
        access.credentials.iter().for_each(|it| handlers.basic_auth.add(home.into(), it.clone()));
    }
}
