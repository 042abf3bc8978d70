use crate::failure::{Class, Failure};
use url::Url;

/// As `location.origin` has it.
pub fn origin_of(url: &Url) -> String {
    if url.scheme() == "file" { "file://".into() } else { url.origin().ascii_serialization() }
}

/// Empty for a text that is no address.
pub fn origin_of_address(address: &str) -> String {
    Url::parse(address).as_ref().map(origin_of).unwrap_or_default()
}

pub fn off_limits(origin: &str) -> Failure {
    Class::NavigationFailed.because(format!("{origin} is not among the origins that the agent may visit"))
}
