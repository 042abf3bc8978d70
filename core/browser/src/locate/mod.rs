//! How a step names an element or an address.

mod locator;
mod url_pattern;

pub use locator::{By, Locator, LocatorOptions, Part, Scope, Target};
pub use url_pattern::UrlPattern;
