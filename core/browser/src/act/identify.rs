//! Holds a step to its recorded element, and describes an element for a recording.

use crate::{
    cdp::CdpError,
    identity::{Candidate, Identity, Purpose, Sought, Verdict, choose_by_routes, complete},
    locate::{Locator, Part},
    page::Window,
    script::{Call, Intent, Look, Survey, World},
    step::{Attempt, Heal, Obstacle, Step, Wanted},
};
use std::time::Duration;
use tokio::time::Instant;

/// With no evidence, the locator has this long to itself, unless that is over half of the step's time.
const ORIGINAL_PATIENCE: Duration = Duration::from_secs(2);
/// How long a page must offer the same stand-in before it is taken. The real element may be about to be drawn.
const STEADY: Duration = Duration::from_millis(250);
const STEADY_ON_PROBATION: Duration = Duration::from_millis(700);
/// A document that is younger may still be putting itself together.
const YOUNG: Duration = Duration::from_secs(1);

/// One search for a step's element, in the document that should hold it.
pub(super) struct Search<'a> {
    pub window: &'a Window,
    pub step: &'a Step<'a>,
    pub world: &'a World,
    pub path: &'a [Part],
    pub intent: Intent<'a>,
}

struct Surveyed {
    candidates: Vec<Candidate>,
    match_count: usize,
}

impl Search<'_> {
    pub async fn look(&self) -> Attempt<Look> {
        let (Some(wanted), Some(Part::Locator(locator))) = (&self.step.wanted, self.path.last()) else {
            return Ok(self.plain_look().await?);
        };
        self.note(None, None, false);
        match wanted.recorded {
            Some(recorded) => self.look_for(recorded, wanted, locator).await,
            None => self.look_without_evidence(wanted, locator).await,
        }
    }

    fn note(&self, heal: Option<Heal>, identity: Option<Identity>, is_on_probation: bool) {
        let mut findings = self.step.findings.lock();
        (findings.heal, findings.identity, findings.is_on_probation) = (heal, identity, is_on_probation);
    }

    async fn tell_of_heal(&self) {
        let to = self.step.findings.lock().heal.as_ref().map(|heal| heal.to.clone());
        if let Some((listener, to)) = self.step.before_heal.zip(to) {
            listener(to).await;
        }
    }

    async fn plain_look(&self) -> Result<Look, CdpError> {
        self.world.ask(&Call::Look { path: self.path, intent: self.intent }).await
    }

    /// None if the search ends before the last part of its path, as in a frame.
    async fn survey(&self, wanted: &Wanted<'_>, path: &[Part], like: Option<&Identity>) -> Attempt<Option<Surveyed>> {
        let survey = Survey { path, purpose: wanted.purpose, like, describes_rows: wanted.describes };
        let Look::Surveyed { mut candidates, match_count } = self.world.ask(&Call::Survey(survey)).await? else {
            return Ok(None);
        };
        // What was recorded had its secrets masked, so what it is compared with must too.
        candidates.iter_mut().for_each(wanted.redact);
        Ok(Some(Surveyed { candidates, match_count }))
    }

    async fn adopt(&self, index: usize) -> Attempt<Look> {
        Ok(self.world.ask(&Call::Adopt { index, intent: self.intent }).await?)
    }

    async fn look_for(&self, recorded: &Identity, wanted: &Wanted<'_>, locator: &Locator) -> Attempt<Look> {
        let sought = Sought { recorded, locator, purpose: wanted.purpose, owes_write: wanted.owes_write };
        let Some(matches) = self.survey(wanted, self.path, None).await? else { return Ok(self.plain_look().await?) };
        if matches.match_count == 1 && matches.candidates.iter().all(|only| sought.is_beyond_doubt(only)) {
            if wanted.describes && recorded.place.is_empty() {
                self.note(None, self.describe_again(wanted, locator).await?.0, false);
            }
            return self.adopt(0).await;
        }
        let may_heal = wanted.may_heal && !locator.demands_state();
        let is_assertion = wanted.purpose == Purpose::Wait && locator.is_assertion();
        if matches.match_count == 0 && (!may_heal || is_assertion) {
            return Ok(self.plain_look().await?);
        }
        let everything =
            if is_assertion { Some(matches) } else { self.survey(wanted, self.path, Some(recorded)).await? };
        let Surveyed { candidates, match_count } = everything.ok_or(Obstacle::Replaced)?;
        let refuse = |why: String| {
            let matched = match match_count {
                0 => format!("nothing matched {locator}"),
                1 => format!("the match for {locator} is not the recorded element"),
                count => format!("{count} elements matched {locator}"),
            };
            let detail = format!("{matched}. It was {recorded}, and {why}");
            Err(if match_count > 1 { Obstacle::Ambiguous(detail) } else { Obstacle::Missing(detail) }.into())
        };
        let (index, is_heal, is_on_probation, reason) = match sought.choose(&candidates, match_count) {
            Verdict::Found { index, is_heal, is_on_probation, reason } => (index, is_heal, is_on_probation, reason),
            Verdict::Refused(why) => return refuse(why),
        };
        let found = &candidates[index].identity;
        if is_heal && !may_heal {
            return refuse(format!("{found} was not taken in its place, since this step may not heal"));
        }
        if (is_heal || is_on_probation) && !self.has_stood(found, is_on_probation) {
            return refuse(format!("the page was still changing around {found}"));
        }
        let heal = if is_heal {
            let to = self.route(index).await?;
            let found = Identity { key: recorded.key.clone(), ..found.clone() };
            Some(Heal { to, was: recorded.to_string(), now: found.to_string(), reason })
        } else {
            None
        };
        if is_on_probation {
            self.window.begin_probation(wanted.probation.clone()).await;
        }
        let identity = (wanted.describes && (is_heal || is_on_probation || recorded.place.is_empty()))
            .then_some(heal.as_ref().map_or(locator, |it| &it.to));
        let (identity, index) = match identity {
            Some(locator) => self.describe_again(wanted, locator).await?,
            None => (None, index),
        };
        self.note(heal, identity, is_on_probation);
        self.tell_of_heal().await;
        self.adopt(index).await
    }

    /// Whether the page has offered this same stand-in for long enough, with nothing loading.
    fn has_stood(&self, found: &Identity, is_on_probation: bool) -> bool {
        let (name, most) = (found.to_string(), self.step.timeout() / 2);
        let mut findings = self.step.findings.lock();
        let since =
            findings.stand_in.take().filter(|(earlier, _)| *earlier == name).map_or_else(Instant::now, |it| it.1);
        findings.stand_in = Some((name, since));
        let needed = match (self.window.is_loading(), is_on_probation) {
            (true, _) => ORIGINAL_PATIENCE,
            (false, true) => STEADY_ON_PROBATION,
            (false, false) => STEADY,
        };
        let shown_at = self.window.with_tab(|tab| tab.main_frame().shown_at).ok().flatten();
        since.elapsed() >= needed.min(most) && shown_at.is_none_or(|at| at.elapsed() >= YOUNG.min(most))
    }

    async fn route(&self, index: usize) -> Attempt<Locator> {
        let scope = &self.path[..self.path.len() - 1];
        match self.world.ask(&Call::Route { index, scope }).await? {
            Look::Route { locator } => Ok(locator),
            _ => Err(Obstacle::Replaced.into()),
        }
    }

    fn path_to(&self, locator: &Locator) -> Vec<Part> {
        [&self.path[..self.path.len() - 1], &[Part::Locator(locator.clone())]].concat()
    }

    async fn describe_again(&self, wanted: &Wanted<'_>, locator: &Locator) -> Attempt<(Option<Identity>, usize)> {
        Ok((Some(self.describe(wanted, locator).await?.ok_or(Obstacle::Replaced)?), 0))
    }

    /// The identity of the locator's only match, which is then the first candidate of the latest survey.
    async fn describe(&self, wanted: &Wanted<'_>, locator: &Locator) -> Attempt<Option<Identity>> {
        let path = self.path_to(locator);
        let Some(matches) = self.survey(wanted, &path, None).await?.filter(|it| it.match_count == 1) else {
            return Ok(None);
        };
        let everything = self.survey(wanted, &path, Some(&matches.candidates[0].identity)).await?;
        let Surveyed { candidates, .. } = everything.filter(|it| it.match_count == 1).ok_or(Obstacle::Replaced)?;
        Ok(Some(complete(&candidates, locator, wanted.purpose, wanted.typed)))
    }

    async fn look_without_evidence(&self, wanted: &Wanted<'_>, locator: &Locator) -> Attempt<Look> {
        if wanted.describes
            && let Some(identity) = self.describe(wanted, locator).await?
        {
            self.note(None, Some(identity), false);
            return self.adopt(0).await;
        }
        let look = self.plain_look().await?;
        let is_missing = matches!(look, Look::Missing { part } if part + 1 == self.path.len());
        // A locator that was there and could not be used has shown a fault, which no other route may hide.
        self.step.findings.lock().was_matched |= matches!(look, Look::Blocked { .. } | Look::Ambiguous { .. });
        let has_had_its_time = self.step.elapsed() >= ORIGINAL_PATIENCE.min(self.step.timeout() / 2);
        if !is_missing || !wanted.may_heal || !has_had_its_time || self.step.findings.lock().was_matched {
            return Ok(look);
        }
        let mut found = Vec::new();
        for route in wanted.routes {
            let surveyed = self.survey(wanted, &self.path_to(route), None).await?;
            found.push(surveyed.map(|it| it.candidates).unwrap_or_default());
        }
        let Some(chosen) = choose_by_routes(locator, wanted.purpose, &found) else { return Ok(look) };
        let (to, now) = (wanted.routes[chosen].clone(), found[chosen][0].identity.to_string());
        let identity = self.describe_again(wanted, &to).await?.0.filter(|_| wanted.describes);
        let heal = Heal { to, was: locator.to_string(), now, reason: "no other element has that name".into() };
        self.note(Some(heal), identity, false);
        self.tell_of_heal().await;
        self.adopt(0).await
    }
}
