//! Which requests are the app's own, and how one is known again in another run.

use kit_browser::{Exchange, Kind, is_generated, origin_of};
use kit_util::mask::MASK;
use url::Url;

/// The ends of paths that mark a report about the visit, which no step depends on.
const BEACONS: [&str; 8] =
    ["analytics", "beacon", "csp-report", "envelope", "heartbeat", "rum", "socket.io", "telemetry"];
/// These may as well be what the app is about. The recording tells which.
const LIKELY_BEACONS: [&str; 6] = ["collect", "log", "logs", "metrics", "ping", "track"];
/// A write with one of these words tells of a visit or a fault, and is what a broken page sends in place of its own.
const REPORTS: [&str; 12] = [
    "analytic",
    "crash",
    "error",
    "event",
    "exception",
    "log",
    "metric",
    "monitoring",
    "report",
    "sentry",
    "stat",
    "tracking",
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
    /// Requests of the recording that are named like beacons.
    unlikely_effects: Vec<String>,
}

/// The part of a host that its owner registered.
fn domain_of(url: &Url) -> &str {
    url.domain().and_then(psl::domain_str).or(url.host_str()).unwrap_or_default()
}

/// `POST /analytics` is a beacon, and `POST /analytics/reports` may well be the app.
fn is_post_to(endings: &[&str], name: &str) -> bool {
    let last = name.strip_prefix("POST ").and_then(|path| path.split('/').rfind(|segment| *segment != "*"));
    last.is_some_and(|segment| endings.iter().any(|ending| segment.eq_ignore_ascii_case(ending)))
}

pub fn is_likely_beacon(name: &str) -> bool {
    is_post_to(&LIKELY_BEACONS, name)
}

impl Site {
    pub fn of(base_url: &Url) -> Self {
        Self { origin: origin_of(base_url), domain: domain_of(base_url).into(), unlikely_effects: Vec::new() }
    }

    pub fn with_recorded(self, requests: &[String]) -> Self {
        Self { unlikely_effects: requests.iter().filter(|name| is_likely_beacon(name)).cloned().collect(), ..self }
    }

    /// A request as method and path pattern, such as `POST /books/*/delete`. None for a beacon or another site's.
    pub fn name(&self, method: &str, url: &str, has_credentials: bool) -> Option<String> {
        self.pattern(method, url, has_credentials).filter(|name| !self.is_beacon(name))
    }

    pub fn name_of(&self, exchange: &Exchange) -> Option<String> {
        self.name_with_likely_beacons(exchange).filter(|name| exchange.kind == Kind::Page || !self.is_beacon(name))
    }

    pub fn name_with_likely_beacons(&self, exchange: &Exchange) -> Option<String> {
        // A tab may be led to a sign-in site, and an app's bundles may lie on any host.
        match exchange.kind {
            Kind::Script => Some(SCRIPTS.into()),
            Kind::Page => self.pattern(&exchange.method, &exchange.url, true),
            _ => {
                let name = self.pattern(&exchange.method, &exchange.url, exchange.has_credentials);
                name.filter(|name| !is_post_to(&BEACONS, name))
            }
        }
    }

    fn is_beacon(&self, name: &str) -> bool {
        is_post_to(&BEACONS, name) || is_likely_beacon(name) && !is_among(name, &self.unlikely_effects)
    }

    fn pattern(&self, method: &str, url: &str, has_credentials: bool) -> Option<String> {
        let url = Url::parse(url).ok().filter(|url| has_credentials || domain_of(url) == self.domain)?;
        let is_id = |segment: &str| is_generated(segment) || segment.contains(['@', '%']) || segment.contains(MASK);
        let pattern: Vec<_> = url.path_segments()?.map(|segment| if is_id(segment) { "*" } else { segment }).collect();
        // A backend's host differs between deployments, so only the fact that there is one is kept.
        let host = if origin_of(&url) == self.origin { "" } else { "//*" };
        Some(format!("{method} {host}/{}", pattern.join("/").trim_end_matches('/')))
    }
}

pub fn is_among(name: &str, names: impl IntoIterator<Item = impl AsRef<str>>) -> bool {
    names.into_iter().any(|known| is_same_request(known.as_ref(), name))
}

/// A `*` on either side stands for any one segment: an id may have looked like a word in one of the runs.
pub fn is_same_request(one: &str, other: &str) -> bool {
    let is_same = |(one, other): (&str, &str)| one == other || one == "*" || other == "*";
    telling_segments(one).count() == telling_segments(other).count()
        && telling_segments(one).zip(telling_segments(other)).all(is_same)
}

/// Whether the write `sent` may be the `recorded` one at a new address.
pub fn may_replace(recorded: &str, sent: &str) -> bool {
    let has = |name: &str, stem: &str| {
        name.split(|c: char| !c.is_alphabetic()).any(|word| word.trim_end_matches('s').eq_ignore_ascii_case(stem))
    };
    let deletes = |name| ["delete", "remove", "destroy"].iter().any(|stem| has(name, stem));
    // A form can only POST, whatever it does.
    let keeps_its_kind = deletes(recorded) == deletes(sent) || deletes(recorded) && sent.starts_with("POST");
    keeps_its_kind && REPORTS.iter().all(|stem| !has(sent, stem) || has(recorded, stem))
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

    #[test]
    fn neither_a_report_nor_a_deletion_replaces_another_write() {
        let sent = ["PUT /checkout", "POST /client-errors", "DELETE /cart"];
        assert_eq!(sent.map(|it| may_replace("POST /orders", it)), [true, false, false]);
        assert!(may_replace("POST /books/*/delete", "DELETE /books/*") && may_replace("POST /event", "PUT /events/*"));
    }

    #[test]
    fn a_site_ends_at_its_public_suffix() {
        let is_own = |base: &str, url| Site::of(&base.parse().unwrap()).name("POST", url, false).is_some();
        assert!(is_own("https://app.abc.io/", "https://api.abc.io/books"));
        assert!(!is_own("https://ann.github.io/", "https://bob.github.io/books"));
        assert!(!is_own("http://127.0.0.1/", "http://10.0.0.1/books"));
    }
}
