//! Who may call, and who is trusted.

use super::{ApiError, Code, Incoming};
use crate::{
    Entry, RunnerError, Runners,
    network::{Targets, is_loopback_host},
};
use serde::Deserialize;
use std::net::IpAddr;
use subtle::ConstantTimeEq;
use ts_rs::TS;
use url::{Position, Url};

const FORWARDING_HEADERS: [&str; 7] =
    ["forwarded", "via", "x-real-ip", "x-client-ip", "true-client-ip", "cf-connecting-ip", "fly-client-ip"];

#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct AccessOptions {
    token: Option<String>,
    /// Makes its holder trusted, and unlike `token` keeps nobody out.
    local_token: Option<String>,
    trust_local: Option<bool>,
    allow_targets: Vec<String>,
}

pub struct Access {
    token: Option<String>,
    pub local_token: Option<String>,
    trusts_local: bool,
    pub targets: Targets,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caller {
    /// Sent the token, or is on this machine and the program chose `trustLocal`.
    Trusted,
    Stranger,
    /// Lacks the token that this server asks for.
    Unauthorized,
}

impl Access {
    pub fn new(options: AccessOptions) -> Result<Self, RunnerError> {
        Ok(Self {
            token: kit_util::http::token(options.token.as_deref()),
            local_token: kit_util::http::token(options.local_token.as_deref()),
            trusts_local: options.trust_local == Some(true),
            targets: Targets::allowing(&options.allow_targets).map_err(RunnerError::InvalidConfig)?,
        })
    }

    pub(super) fn identify(&self, request: &Incoming, url: &Url) -> Result<Caller, ApiError> {
        if request.header("origin").is_some_and(|origin| !is_own_origin(origin, request, url)) {
            return Err(Code::Forbidden.because("Requests from another origin are refused"));
        }
        let was_sent = |token: &str| bearer(request).is_some_and(|sent| sent.as_bytes().ct_eq(token.as_bytes()).into());
        Ok(match &self.token {
            Some(token) if was_sent(token) => Caller::Trusted,
            Some(_) => Caller::Unauthorized,
            None if self.local_token.as_deref().is_some_and(was_sent) => Caller::Trusted,
            None if self.trusts_local && is_local(request, url) => Caller::Trusted,
            None => Caller::Stranger,
        })
    }

    /// How much of a limit strangers may take together: half, or all where nobody can be trusted.
    pub fn strangers_share(&self, limit: usize) -> usize {
        let can_trust = self.token.is_some() || self.local_token.is_some() || self.trusts_local;
        if can_trust { limit.div_ceil(2) } else { limit }
    }

    pub async fn refuse_private(&self, urls: Vec<Url>) -> Result<(), ApiError> {
        let Some(host) = self.targets.find_forbidden(urls).await else { return Ok(()) };
        let advice = "Send the token, or list the host in `allowTargets`";
        Err(Code::TargetNotAllowed.because(format!("{host} is a loopback, private or link-local address. {advice}")))
    }
}

/// Only a trusted caller may start a check that gives a page a secret or a file.
pub async fn refuse_private_runners(entries: &[Entry], has_url: bool, runners: &dyn Runners) -> Result<(), ApiError> {
    let private_names = runners.private_names(has_url).await?;
    let Some(Entry { name, .. }) = entries.iter().find(|entry| private_names.contains(&entry.name)) else {
        return Ok(());
    };
    Err(Code::Forbidden
        .because(format!("\"{name}\" holds secrets or uploads files, so only a trusted caller may start it")))
}

impl Caller {
    pub fn is_trusted(self) -> bool {
        self == Self::Trusted
    }

    pub fn admit(self) -> Result<Self, ApiError> {
        match self {
            Self::Unauthorized => Err(Code::Unauthorized.because("Send the token as `Authorization: Bearer <token>`")),
            admitted => Ok(admitted),
        }
    }
}

fn bearer(request: &Incoming) -> Option<&str> {
    let (scheme, token) = request.header("authorization")?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// The scheme is not compared, since TLS often ends at a proxy. A page cannot forge the headers that are.
fn is_own_origin(origin: &str, request: &Incoming, url: &Url) -> bool {
    let Some((_, authority)) = origin.split_once("://") else { return false };
    [Some(&url[Position::BeforeHost..Position::AfterPort]), request.header("host"), request.header("x-forwarded-host")]
        .into_iter()
        .flatten()
        .any(|own| own.eq_ignore_ascii_case(authority))
}

/// A proxy on this machine may pass for local too, which is why only `trustLocal` asks.
fn is_local(request: &Incoming, url: &Url) -> bool {
    let names_loopback = |url: &Url| url.host().is_some_and(|host| is_loopback_host(&host));
    let is_forwarding = |name: &str| name.starts_with("x-forwarded-") || FORWARDING_HEADERS.contains(&name);
    names_loopback(url)
        && request
            .header("host")
            .is_none_or(|host| format!("http://{host}").parse().is_ok_and(|it| names_loopback(&it)))
        && !request.headers.iter().any(|(name, _)| is_forwarding(name))
        && request
            .peer
            .as_ref()
            .is_none_or(|peer| peer.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback()))
}
