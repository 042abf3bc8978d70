//! Holds an element to a picture of it.

use super::{find::accept, screenshot::Shot};
use crate::{
    failure::{Class, Failure},
    locate::Target,
    page::Window,
    script::{Call, Comparison, Look},
    step::{Attempt, Obstacle, Step},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use parking_lot::Mutex;
use std::time::Duration;
use tokio::time::sleep;

/// Two pictures that are this far apart and alike show that nothing is being drawn any more.
const STILL_FOR: Duration = Duration::from_millis(250);
const STRAY_PIXELS: u32 = 3;

pub struct Unlike {
    pub failure: Failure,
    /// The last picture that was taken, if one was.
    pub found: Option<Vec<u8>>,
}

impl Comparison {
    fn objection(&self) -> Option<String> {
        let ((width, height), (found_width, found_height)) = (self.expected_size, self.found_size);
        // An element that begins between two pixels may be cut either way.
        if width.abs_diff(found_width) > 1 || height.abs_diff(found_height) > 1 {
            return Some(format!("it is {found_width}×{found_height} pixels, not {width}×{height}"));
        }
        (self.changed_count > STRAY_PIXELS)
            .then(|| format!("{} of its {width}×{height} pixels differ", self.changed_count))
    }
}

impl Window {
    /// A PNG of the element, once it has stopped changing.
    pub async fn still_picture(&self, target: &Target, step: &Step<'_>) -> Result<Vec<u8>, Failure> {
        let taken = step.retry(format!("for a picture of {target}"), |_| async move {
            let first = self.screenshot(Some(target), &Shot::default(), step).await?;
            sleep(STILL_FOR).await;
            let second = self.screenshot(Some(target), &Shot::default(), step).await?;
            if first == second { Ok(first) } else { Err(Obstacle::Differs("it kept changing".into()).into()) }
        });
        taken.await
    }

    pub async fn expect_picture(&self, goal: &str, target: &Target, png: &[u8], step: &Step<'_>) -> Result<(), Unlike> {
        let last = &Mutex::new(None);
        let compared = step.retry(goal, |_| async move {
            let found = self.screenshot(Some(target), &Shot::default(), step).await?;
            let objection =
                if found == png { None } else { self.compare(target, png, &found, false, step).await?.objection() };
            *last.lock() = Some(found);
            objection.map_or(Ok(()), |why| Err(Obstacle::Differs(why).into()))
        });
        compared.await.map_err(|failure| {
            let found = last.lock().take().filter(|_| failure.class == Class::CheckFailed);
            Unlike { failure, found }
        })
    }

    /// A PNG of the two side by side, and of where they differ.
    pub async fn illustrate(&self, expected: &[u8], found: &[u8], step: &Step<'_>) -> Result<Vec<u8>, Failure> {
        let page = Target::default();
        let drawn = step.retry("to draw the difference", |_| self.compare(&page, expected, found, true, step)).await?;
        BASE64_STANDARD.decode(drawn.illustration).map_err(|error| Class::BrowserError.because(error.to_string()))
    }

    async fn compare(
        &self,
        target: &Target,
        expected: &[u8],
        found: &[u8],
        illustrates: bool,
        step: &Step<'_>,
    ) -> Attempt<Comparison> {
        let (expected, found) = (&BASE64_STANDARD.encode(expected), &BASE64_STANDARD.encode(found));
        let look = self.steady_world(None, step).await?.ask(&Call::Compare { expected, found, illustrates }).await?;
        match accept(look, target, 0)? {
            Look::Compared(comparison) => Ok(comparison),
            _ => Err(Obstacle::Replaced.into()),
        }
    }
}
