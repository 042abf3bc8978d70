//! Moves a test from the deployment where it was recorded to another.

use kit_browser::origin_of;
use regex::{Captures, Regex};
use url::{Position, Url};

#[derive(Clone)]
pub struct Rebase {
    /// The old origin, plain or escaped as in a regular expression, and what follows it.
    old: Regex,
    new: String,
}

impl Rebase {
    /// None if `from` has no origin to replace.
    pub fn new(from: &Url, to: &Url) -> Option<Self> {
        let loosely =
            |text: &str| text.chars().map(|c| format!(r"\\?{}", regex::escape(&c.to_string()))).collect::<String>();
        let (scheme, host, port) =
            (loosely(&format!("{}://", from.scheme())), loosely(from.host_str()?), from.port_or_known_default()?);
        let is_optional = if from.port().is_none() { "?" } else { "" };
        let old = format!(
            r"(?i){scheme}(?<credentials>[^/@\s]*@)?{host}(?::{port}){is_optional}(?<longer>[\w@-]|\\?\.\w|:\d)?"
        );
        Some(Self { old: Regex::new(&old).ok()?, new: origin_of(to) })
    }

    pub fn apply(&self, text: &mut String) {
        let moved = self.old.replace_all(text, |found: &Captures| match found.name("longer") {
            Some(_) => found[0].to_owned(),
            None if found[0].contains('\\') => self.new.replace('.', r"\.").replace('/', r"\/"),
            None => {
                self.new.replacen("://", &format!("://{}", found.name("credentials").map_or("", |it| it.as_str())), 1)
            }
        });
        *text = moved.into_owned();
    }
}

/// `url` with the scheme, credentials, host and port of `to`.
pub fn moved(url: &Url, to: &Url) -> Url {
    let joined = format!("{}{}", &to[..Position::BeforePath], &url[Position::BeforePath..]);
    Url::parse(&joined).ok().filter(|_| url.has_host()).unwrap_or_else(|| to.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rebased(from: &str, text: &str) -> String {
        let mut text = text.to_owned();
        Rebase::new(&from.parse().unwrap(), &"http://stage.test:81/x".parse().unwrap()).unwrap().apply(&mut text);
        text
    }

    #[test]
    fn every_spelling_of_the_origin_moves() {
        let text = r"https://shop.test/a fetch('HTTPS://Shop.test:443') ^https://shop\.test/b$";
        let moved = r"http://stage.test:81/a fetch('http://stage.test:81') ^http:\/\/stage\.test:81/b$";
        assert_eq!(rebased("https://shop.test/start", text), moved);
    }

    #[test]
    fn other_origins_stay() {
        let text = "https://shop.test.org https://shop.test:8443 https://shop.tests http://shop.test";
        assert_eq!(rebased("https://shop.test", text), text);
        assert_eq!(rebased("http://localhost:300", "http://localhost:3000/"), "http://localhost:3000/");
    }
}
