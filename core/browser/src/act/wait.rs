use crate::{
    cdp::commands::Evaluate,
    failure::{Class, Failure},
    locate::{Target, UrlPattern},
    page::{Tab, Window},
    script::{Call, Intent, Look},
    step::{Attempt, Obstacle, Setback, Step},
};
use kit_util::text::clip;
use std::{fmt, time::Duration};
use tokio::time::Instant;

const QUIET_NETWORK: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Visible,
    Hidden,
    Attached,
    Detached,
}

impl fmt::Display for Presence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl Window {
    pub async fn wait_for_element(&self, target: &Target, wanted: Presence, step: &Step<'_>) -> Result<(), Failure> {
        step.retry(format!("for {target} to be {wanted}"), |_| self.ensure_presence(target, wanted, step)).await
    }

    /// Absence counts only while the page shows at least half of `surroundings`.
    pub async fn wait_for_absence(
        &self,
        target: &Target,
        wanted: Presence,
        surroundings: &[String],
        step: &Step<'_>,
    ) -> Result<(), Failure> {
        let waited = step.retry(format!("for {target} to be {wanted}"), |_| async move {
            self.ensure_presence(target, wanted, step).await?;
            if surroundings.is_empty() {
                return Ok(());
            }
            let shown = self.landmarks_among(Some(surroundings), step).await?;
            if shown.len() * 2 < surroundings.len() {
                let lacking: Vec<_> = surroundings.iter().filter(|text| !shown.contains(text)).take(3).collect();
                return Err(Obstacle::Unmet(format!("the page around it was gone too, with no {lacking:?}")).into());
            }
            // The page may have come back with the element in between.
            self.ensure_presence(target, wanted, step).await
        });
        waited.await
    }

    /// Some fixed texts of the page's main part.
    pub async fn landmarks(&self, step: &Step<'_>) -> Result<Vec<String>, Failure> {
        step.retry("to read the page", |_| self.landmarks_among(None, step)).await
    }

    async fn landmarks_among(&self, among: Option<&[String]>, step: &Step<'_>) -> Attempt<Vec<String>> {
        let look = self.steady_world(None, step).await?.ask(&Call::Landmarks { among }).await?;
        Ok(if let Look::Texts { texts } = look { texts } else { Vec::new() })
    }

    async fn ensure_presence(&self, target: &Target, wanted: Presence, step: &Step<'_>) -> Attempt<()> {
        let unmet = |why: String| Err(Obstacle::Unmet(why).into());
        let found = self.find(target, Intent::Find, step).await;
        self.ensure_no_error_page()?;
        let found = match (found, wanted) {
            (Err(Setback::Retry(Obstacle::Missing(_))), Presence::Hidden | Presence::Detached)
            | (Err(Setback::Retry(Obstacle::AllHidden(_))), Presence::Hidden) => return Ok(()),
            (Err(Setback::Retry(Obstacle::AllHidden(why))), Presence::Visible) => {
                return unmet(format!("{why}, all hidden"));
            }
            (Err(Setback::Retry(Obstacle::Missing(why))), _) => return unmet(why),
            (found, _) => found?,
        };
        let Look::Found { element, visible } = found.look else { return Err(Obstacle::Replaced.into()) };
        match (wanted, visible && found.frames_visible) {
            (Presence::Visible, false) => unmet(format!("{element} stayed hidden")),
            (Presence::Hidden, true) => unmet(format!("{element} stayed visible")),
            (Presence::Detached, _) => unmet(format!("{element} stayed in the page")),
            _ => Ok(()),
        }
    }

    pub async fn wait_for_url(&self, pattern: &UrlPattern, step: &Step<'_>) -> Result<(), Failure> {
        let waited = step.retry(format!("for the address to match {pattern}"), |_| async move {
            self.steady_world(None, step).await?;
            // Chrome's error page carries the address that it could not fetch.
            self.ensure_no_error_page()?;
            let url = self.url()?;
            match pattern.matches(&url) {
                Ok(true) => Ok(()),
                Ok(false) => Err(Obstacle::Unmet(format!("it was {url}")).into()),
                // The next address may be one that the pattern can judge.
                Err(why) => Err(Obstacle::Unmet(format!("it was {url}, on which the pattern {why}")).into()),
            }
        });
        waited.await
    }

    pub async fn wait_for_quiet_network(&self, step: &Step<'_>) -> Result<(), Failure> {
        let start = Instant::now();
        let quiet_at = |tab: &Tab| {
            tab.unfinished_requests().next().is_none().then(|| tab.network_changed_at.max(start) + QUIET_NETWORK)
        };
        self.wait(|tab| Some(quiet_at(tab).unwrap_or(step.deadline()).min(step.deadline()))).await?;
        if self.with_tab(quiet_at)?.is_some_and(|at| at <= Instant::now()) {
            return self.ensure_no_error_page();
        }
        let why = format!("500 ms never passed without a request{}", self.open_requests()?);
        Err(step.gave_up(Class::Timeout, "for the network to be idle", why))
    }

    /// Tells a wait that ran out from a page that has frozen.
    pub async fn ensure_responding(&self) -> Result<(), Failure> {
        // Chrome holds back all calls to a page that is navigating.
        let staying = |tab: &Tab| (!tab.main_frame().navigation.is_leaving()).then(|| tab.session.clone());
        let Some(session) = self.with_tab(staying)? else { return Ok(()) };
        let answer = session.send(Evaluate { expression: "0".into(), ..Evaluate::default() });
        Step::new(Duration::ZERO).unless_hung("for the page", answer).await.map(drop)
    }

    /// An ending for a message, which names a few of the requests that are open.
    pub(super) fn open_requests(&self) -> Result<String, Failure> {
        let urls: Vec<_> =
            self.with_tab(|tab| tab.unfinished_requests().take(3).map(|it| clip(&it.url, 200).into_owned()).collect())?;
        Ok(if urls.is_empty() { String::new() } else { format!("; still open: {}", urls.join(", ")) })
    }
}
