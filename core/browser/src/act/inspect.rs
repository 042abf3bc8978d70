//! Waits for an element, or the page, to be as an assertion expects. `goal` completes "Waited 5 ms …".

use super::text_pattern::TextPattern;
use crate::{
    failure::Failure,
    locate::Target,
    page::Window,
    script::{Call, Inspection, Intent, Look},
    step::{Attempt, Obstacle, Setback, Step},
};
use kit_util::text::clip;

impl Window {
    /// `objection` says what it found instead, while the element is not as it should be.
    pub async fn expect_element(
        &self,
        goal: &str,
        target: &Target,
        attribute: Option<&str>,
        objection: &(dyn Fn(&Inspection) -> Option<String> + Sync),
        step: &Step<'_>,
    ) -> Result<Inspection, Failure> {
        let inspected = step.retry(goal, |_| async move {
            let found = self.find(target, Intent::Inspect { attribute }, step).await;
            self.ensure_no_error_page()?;
            let found = found.map_err(|setback| match setback {
                Setback::Retry(Obstacle::Missing(why)) => Obstacle::Differs(why).into(),
                Setback::Retry(Obstacle::AllHidden(why)) => Obstacle::Differs(format!("{why}, all hidden")).into(),
                other => other,
            })?;
            let Look::Inspected(mut inspection) = found.look else { return Err(Obstacle::Replaced.into()) };
            inspection.is_shown &= found.frames_visible;
            objection(&inspection).map_or(Ok(inspection), |found| Err(Obstacle::Differs(found).into()))
        });
        inspected.await
    }

    pub async fn expect_count(&self, goal: &str, target: &Target, wanted: u32, step: &Step<'_>) -> Result<(), Failure> {
        let counted = step.retry(goal, |_| async move {
            let count = self.count_shown(target, step).await;
            self.ensure_no_error_page()?;
            match count? {
                count if count == wanted => Ok(()),
                count => Err(Obstacle::Differs(format!("found {count}")).into()),
            }
        });
        counted.await
    }

    pub(super) async fn count_shown(&self, target: &Target, step: &Step<'_>) -> Attempt<u32> {
        match self.find(target, Intent::Count, step).await {
            Err(Setback::Retry(Obstacle::Missing(_))) => Ok(0),
            Err(setback) => Err(setback),
            Ok(found) => match found.look {
                Look::Counted { count } => Ok(if found.frames_visible { count } else { 0 }),
                _ => Err(Obstacle::Replaced.into()),
            },
        }
    }

    pub async fn expect_title(&self, goal: &str, wanted: &TextPattern, step: &Step<'_>) -> Result<(), Failure> {
        let read = step.retry(goal, |_| async move {
            let look = self.steady_world(None, step).await?.ask(&Call::Title).await?;
            self.ensure_no_error_page()?;
            let Look::Texts { texts } = look else { return Err(Obstacle::Replaced.into()) };
            match texts.concat() {
                title if wanted.matches_prose(&title) => Ok(()),
                title => Err(Obstacle::Differs(format!("found {:?}", clip(&title, 200))).into()),
            }
        });
        read.await
    }
}
