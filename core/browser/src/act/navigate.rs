use crate::{
    cdp::{
        CdpError,
        commands::{Navigate, StopLoading},
    },
    failure::{Class, Failure},
    intercept::take_credentials,
    origin::origin_of,
    page::{Tab, Window, is_http_error_page},
    step::Step,
};
use tokio::time::timeout_at;
use url::Url;

pub fn is_page(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https" | "file" | "about" | "data")
}

impl Window {
    /// The absolute form of an address that may be relative to the current page.
    pub fn resolve(&self, address: &str) -> Result<Url, Failure> {
        let invalid = |why: String| Class::InvalidCommand.because(format!("Cannot open {address:?}: {why}"));
        let current = Url::parse(&self.url()?).ok();
        let url =
            Url::options().base_url(current.as_ref()).parse(address).map_err(|error| invalid(error.to_string()))?;
        if is_page(&url) { Ok(url) } else { Err(invalid(format!("`{}:` is not the scheme of a page", url.scheme()))) }
    }

    /// The HTTP status of the current tab's document.
    pub fn status(&self) -> Option<u16> {
        self.with_tab(|tab| tab.main_frame().status.filter(|_| tab.main_frame().url.starts_with("http"))).ok()?
    }

    /// Fails on an error page, unless its status is the expected one, and on any other page if one is expected.
    pub fn ensure_status(&self, expected: Option<u16>) -> Result<(), Failure> {
        let (url, status) = (self.url()?, self.status().unwrap_or(200));
        match expected {
            None if status >= 400 => {
                Err(Class::NavigationFailed.because(format!("{url} got {status}. If it should, give that as `status`")))
            }
            Some(expected) if expected != status => {
                Err(Class::NavigationFailed.because(format!("{url} got {status}, not {expected}")))
            }
            _ => Ok(()),
        }
    }

    /// Opens the address and waits for its load event.
    pub async fn navigate(&self, address: &str, step: &Step<'_>) -> Result<(), Failure> {
        let mut url = self.resolve(address)?;
        if let Some(credentials) = take_credentials(&mut url) {
            self.change_handlers(|handlers| handlers.basic_auth.add(origin_of(&url), credentials)).await;
        }
        self.begin_action(step);
        self.update(|state| state.follows_new_tabs = false);
        let (session, shown_before) = self.with_tab(|tab| (tab.session.clone(), tab.main_frame().documents_shown))?;
        let gave_up = |why: String| step.gave_up(Class::Timeout, format!("for {url} to load"), why);
        let failed = |why: String| Class::NavigationFailed.because(format!("{url} could not be fetched: {why}"));

        let reply = match timeout_at(step.deadline(), session.send(Navigate { url: url.to_string() })).await {
            Ok(Err(CdpError::Refused(why))) => return Err(failed(why)),
            Ok(reply) => reply?,
            Err(_) => {
                session.post(StopLoading {});
                return Err(gave_up("it did not answer".into()));
            }
        };
        let error = reply.error_text.filter(|error| !error.is_empty() && !is_http_error_page(error));
        if error.as_deref() == Some("net::ERR_ABORTED") {
            return Err(failed("it is a download or has no content (net::ERR_ABORTED)".into()));
        }
        let is_new_document = reply.loader_id.is_some();
        let is_loaded = |tab: &Tab| {
            let frame = tab.main_frame();
            let is_busy = frame.navigation.is_leaving() || frame.awaits_load();
            !is_busy && (!is_new_document || frame.documents_shown > shown_before)
        };
        let patience = |tab: &Tab| {
            let frame = tab.main_frame();
            frame.navigation.lapses_at().or(frame.load_lapses_at()).unwrap_or(step.deadline()).min(step.deadline())
        };
        self.wait(|tab| (!is_loaded(tab)).then(|| patience(tab))).await?;
        self.ensure_fetched()?;
        if let Some(error) = error {
            return Err(failed(error));
        }
        if !self.with_tab(is_loaded)? {
            return Err(gave_up(format!("its load event did not come{}", self.open_requests()?)));
        }
        match self.with_tab(|tab| tab.main_frame().world.clone())? {
            Some(world) if !is_new_document => self.settle(&world, true, step).await,
            _ => Ok(()),
        }
    }
}
