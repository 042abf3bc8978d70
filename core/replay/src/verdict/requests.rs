//! Which requests are the app's own, and how one is known again in another run.

use kit_browser::{Exchange, Kind, is_generated, origin_of};
use kit_util::mask::MASK;
use url::{Host, Url};

/// Parts of a path that mark a report about the visit, which no step depends on.
const BEACONS: [&str; 14] = [
    "analytics",
    "beacon",
    "collect",
    "csp-report",
    "envelope",
    "heartbeat",
    "log",
    "logs",
    "metrics",
    "ping",
    "rum",
    "socket.io",
    "telemetry",
    "track",
];
/// How every script is written in evidence, since a bundle's name changes with each build.
pub const SCRIPTS: &str = "scripts";

pub fn is_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

/// The app under test, at this run's address.
#[derive(Clone)]
pub struct Site {
    origin: String,
    domain: String,
}

/// The part of a host that its owner registered. Without the list of public suffixes, `co.uk` is told by its shape.
fn domain_of(url: &Url) -> String {
    let Some(Host::Domain(host)) = url.host() else { return url.host_str().unwrap_or_default().into() };
    let labels: Vec<_> = host.split('.').collect();
    let has_long_suffix = matches!(labels[..], [.., _, second, top] if top.len() == 2 && second.len() <= 3);
    labels[labels.len().saturating_sub(2 + usize::from(has_long_suffix))..].join(".")
}

impl Site {
    pub fn of(base_url: &Url) -> Self {
        Self { origin: origin_of(base_url), domain: domain_of(base_url) }
    }

    /// A request as method and path pattern, such as `POST /books/*/delete`. None for a beacon or another site's.
    pub fn name(&self, method: &str, url: &str, has_credentials: bool) -> Option<String> {
        let url = Url::parse(url).ok().filter(|url| has_credentials || domain_of(url) == self.domain)?;
        let segments: Vec<_> = url.path_segments()?.collect();
        // `POST /analytics` is a beacon, and `POST /analytics/reports` may well be the app.
        let last = segments.iter().rfind(|segment| !segment.is_empty() && !is_generated(segment));
        if is_write(method) && last.is_some_and(|segment| BEACONS.contains(&segment.to_lowercase().as_str())) {
            return None;
        }
        let is_id = |segment: &str| is_generated(segment) || segment.contains(['@', '%']) || segment.contains(MASK);
        let pattern: Vec<_> = segments.into_iter().map(|segment| if is_id(segment) { "*" } else { segment }).collect();
        // A backend's host differs between deployments, so only the fact that there is one is kept.
        let host = if origin_of(&url) == self.origin { "" } else { "//*" };
        Some(format!("{method} {host}/{}", pattern.join("/").trim_end_matches('/')))
    }

    pub fn name_of(&self, exchange: &Exchange) -> Option<String> {
        // A tab may be led to a sign-in site, and an app's bundles may lie on any host.
        let is_own = exchange.has_credentials || exchange.kind == Kind::Page;
        match exchange.kind {
            Kind::Script => Some(SCRIPTS.into()),
            _ => self.name(&exchange.method, &exchange.url, is_own),
        }
    }
}

/// A `*` on either side stands for any one segment: an id may have looked like a word in one of the runs.
pub fn is_same_request(one: &str, other: &str) -> bool {
    let is_same = |(one, other): (&str, &str)| one == other || one == "*" || other == "*";
    telling_segments(one).count() == telling_segments(other).count()
        && telling_segments(one).zip(telling_segments(other)).all(is_same)
}

/// `/api` and `/v2` come and go between releases.
fn telling_segments(name: &str) -> impl Iterator<Item = &str> {
    let is_version = |segment: &str| segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    name.split('/').filter(move |segment| *segment != "api" && !is_version(segment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_named_without_its_ids_and_query() {
        let site = Site::of(&"https://app.shop.co.uk/".parse().unwrap());
        let name = |url, has_credentials| site.name("POST", url, has_credentials);
        assert_eq!(name("https://app.shop.co.uk/v2/books/17/?token=x", false).unwrap(), "POST /v2/books/*");
        assert_eq!(name("https://api.shop.co.uk/books", false).unwrap(), "POST //*/books");
        assert_eq!(name("https://backend.test/books", true).unwrap(), "POST //*/books");
        assert_eq!(
            [name("https://other.co.uk/books", false), name("https://app.shop.co.uk/api/track", true)],
            [None, None]
        );
    }
}
