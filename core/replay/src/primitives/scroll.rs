use super::definition::{Element, Primitive, Traits, Turn};
use kit_browser::{Distance, Failure, Locator, Purpose, Scope, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use ts_rs::TS;

const DOWN: Distance = Distance { x: 0.0, y: f64::MAX };
/// Each turn of the wheel has waited for the page already.
const PAUSE: Duration = Duration::from_millis(10);

/// Turn the wheel over `locator` or the page, `by` pixels or `until` a locator matches. For lists that draw or load
/// rows as they scroll; other steps scroll to their element by themselves.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Scroll {
    until: Option<Locator>,
    /// Negative for up or left. With `until`, it gives the direction.
    #[schemars(with = "Option<Axes>")]
    by: Option<Pixels>,
    /// The step's own, which confines `until` too.
    #[schemars(skip)]
    #[ts(skip)]
    scope: Option<Scope>,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(untagged, expecting = "expected pixels down, or {x, y}")]
enum Pixels {
    Down(f64),
    Along(Axes),
}

#[derive(Clone, Copy, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
struct Axes {
    x: Option<f64>,
    y: Option<f64>,
}

impl Primitive for Scroll {
    const NAME: &'static str = "scroll";
    const ELEMENT: Element = Element::Optional;
    const ADVICE_ON_UNKNOWN_ARGUMENT: Option<&'static str> = Some("it takes `until` and `by`");

    fn words(&self, target: &Target) -> String {
        match (&self.until, self.distance()) {
            (Some(until), _) => format!("scroll {target} to {until}"),
            (None, Distance { x: 0.0, y }) => format!("scroll {target} by {y} pixels"),
            (None, Distance { x, y }) => format!("scroll {target} by {x}, {y} pixels"),
        }
    }

    fn traits(&self) -> Traits {
        Traits {
            purpose: Some(Purpose::Point),
            never_heals: true,
            interval: Some(PAUSE),
            turns_wheel: true,
            ..Traits::default()
        }
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        let Distance { x, y } = self.distance();
        match self.by {
            None if self.until.is_none() => Err("give `until`, a locator, or `by`, in pixels".into()),
            Some(_) if !(1.0..=1e7).contains(&x.abs().max(y.abs())) => {
                Err("`by` is from 1 to 10,000,000 pixels, either way".into())
            }
            _ => Ok(()),
        }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let Some(until) = self.until.clone() else {
            return turn.window.scroll_by(turn.target, self.distance(), turn.step).await;
        };
        let until = Target::new(self.scope.clone().unwrap_or_default(), Some(until));
        turn.window.scroll_until(turn.target, &until, self.distance(), turn.step).await
    }
}

impl Scroll {
    fn distance(&self) -> Distance {
        match self.by {
            None => DOWN,
            Some(Pixels::Down(y)) => Distance { x: 0.0, y },
            Some(Pixels::Along(Axes { x, y })) => Distance { x: x.unwrap_or(0.0), y: y.unwrap_or(0.0) },
        }
    }
}
