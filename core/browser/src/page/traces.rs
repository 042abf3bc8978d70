//! Whether a window's pages may have left something behind that cannot be wiped for certain.

use crate::origin::origin_of;
use std::collections::HashSet;
use url::Url;

#[derive(Default)]
pub struct Traces {
    /// The one origin whose storage is wiped. None once the window must not be used again.
    home: Option<Url>,
    /// Fetches and beacons with no answer yet. They can outlive their page, and then set a cookie.
    unanswered: HashSet<String>,
}

impl Traces {
    pub fn within(home: &str) -> Self {
        Self { home: Url::parse(home).ok().filter(|url| url.scheme().starts_with("http")), ..Self::default() }
    }

    /// None if there are traces that last.
    pub fn home(&self) -> Option<String> {
        self.home.as_ref().map(origin_of)
    }

    pub fn awaits_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }

    pub fn note_lasting(&mut self) {
        *self = Self::default();
    }

    pub fn note_document(&mut self, address: &str) {
        let has_own_storage = |url: &Url| !matches!(url.scheme(), "about" | "data");
        self.note_lasting_if(address, |url, home| has_own_storage(url) && url.origin() != home.origin());
    }

    /// Chrome has no way to forget HTTP credentials, or that a host must be reached over HTTPS.
    pub fn note_request(&mut self, id: &str, address: &str, can_outlive_page: bool) {
        let has_credentials = |url: &Url| !url.username().is_empty() || url.password().is_some();
        let may_upgrade = |url: &Url, home: &Url| {
            let covers_home = url.host_str().zip(home.host_str()).is_some_and(|(host, own)| own.ends_with(host));
            (url.scheme(), home.scheme()) == ("https", "http") && covers_home
        };
        self.note_lasting_if(address, |url, home| has_credentials(url) || may_upgrade(url, home));
        if can_outlive_page && self.home.is_some() {
            self.unanswered.insert(id.into());
        }
    }

    pub fn note_answer(&mut self, id: &str) {
        self.unanswered.remove(id);
    }

    fn note_lasting_if(&mut self, address: &str, lasts: impl FnOnce(&Url, &Url) -> bool) {
        if self.home.as_ref().is_some_and(|home| Url::parse(address).is_ok_and(|url| lasts(&url, home))) {
            self.note_lasting();
        }
    }
}

#[test]
fn only_what_can_be_wiped_leaves_the_home_known() {
    let after = |note: &dyn Fn(&mut Traces)| {
        let mut traces = Traces::within("http://app.shop.test");
        note(&mut traces);
        traces.home().is_some()
    };
    let documents = ["about:srcdoc", "blob:http://app.shop.test/1", "http://app.shop.test:81/"];
    assert_eq!(documents.map(|url| after(&|it| it.note_document(url))), [true, true, false]);
    let requests = ["https://fonts.test/a", "https://shop.test/a", "http://ann:pw@app.shop.test/"];
    assert_eq!(requests.map(|url| after(&|it| it.note_request("1", url, false))), [true, false, false]);
}
