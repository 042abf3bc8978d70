use super::{
    find::{Found, accept},
    keys::{Chord, Modifier},
};
use crate::{
    cdp::commands::MouseEvent,
    failure::{Class, Failure},
    locate::Target,
    page::Window,
    script::{Call, Gesture, Intent, Look, Point},
    step::{Attempt, Obstacle, Step},
};
use schemars::JsonSchema;
use serde::Deserialize;
use std::time::Duration;
use ts_rs::TS;

/// How long a box gets to show its new state, as when a server must agree first.
const TOGGLE_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

pub struct Click<'a> {
    pub button: Button,
    pub count: u8,
    pub modifiers: &'a [Modifier],
    /// From the element's top left corner.
    pub position: Option<Point>,
}

pub(super) fn movement(Point { x, y }: Point) -> MouseEvent {
    MouseEvent { r#type: "mouseMoved", x, y, ..MouseEvent::default() }
}

impl Click<'_> {
    pub(super) const PLAIN: Self = Self { button: Button::Left, count: 1, modifiers: &[], position: None };

    fn events(&self, point: Point, modifiers: u8) -> Vec<MouseEvent> {
        let (button, held) = match self.button {
            Button::Left => ("left", 1),
            Button::Right => ("right", 2),
            Button::Middle => ("middle", 4),
        };
        let arrival = MouseEvent { modifiers, ..movement(point) };
        let mut events = vec![arrival.clone()];
        for count in 1..=self.count {
            let click = MouseEvent { button: Some(button), click_count: Some(count), ..arrival.clone() };
            events.push(MouseEvent { r#type: "mousePressed", buttons: Some(held), force: Some(0.5), ..click.clone() });
            events.push(MouseEvent { r#type: "mouseReleased", buttons: Some(0), ..click });
        }
        events
    }
}

impl Window {
    pub async fn click(&self, target: &Target, click: &Click<'_>, step: &Step<'_>) -> Result<(), Failure> {
        self.point(&format!("to click {target}"), target, click.position, Some(click), step).await
    }

    pub async fn hover(&self, target: &Target, position: Option<Point>, step: &Step<'_>) -> Result<(), Failure> {
        self.point(&format!("to hover over {target}"), target, position, None, step).await
    }

    pub async fn set_checked(&self, target: &Target, checked: bool, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to {} {target}", if checked { "check" } else { "uncheck" });
        // A box of three states may need a second click.
        for _ in 0..2 {
            if self.toggle(&goal, target, checked, step).await? {
                return Ok(());
            }
        }
        Err(step.gave_up(Class::ElementNotActionable, goal, "two clicks left it in other states"))
    }

    /// False if the click led to a third state.
    async fn toggle(&self, goal: &str, target: &Target, checked: bool, step: &Step<'_>) -> Result<bool, Failure> {
        let clicked = step.retry(goal, |attempt| async move {
            let found = self.find(target, Intent::Toggle { checked, attempt }, step).await?;
            if matches!(found.look, Look::Done) {
                return Ok(None);
            }
            self.send_pointer(&found, target, Some(&Click::PLAIN)).await?;
            Ok(Some(found))
        });
        let Some(Found { world, used, .. }) = &clicked.await? else { return Ok(true) };
        self.settle(world, true, step).await?;

        let confirmation = Step::new(step.remaining().min(TOGGLE_PATIENCE));
        let confirmed = confirmation.retry(goal, |_| async move {
            match world.ask(&Call::ConfirmToggle { path: &target.0[*used..], checked }).await {
                // The click landed and the page went on to another.
                Err(error) if error.is_document_gone() => Ok(true),
                look => Ok(!matches!(accept(look?, target, *used)?, Look::HalfToggled)),
            }
        });
        confirmed.await
    }

    async fn point(
        &self,
        goal: &str,
        target: &Target,
        position: Option<Point>,
        click: Option<&Click<'_>>,
        step: &Step<'_>,
    ) -> Result<(), Failure> {
        self.begin_action(step);
        let delivered = step.retry(goal, |attempt| async move {
            let found =
                self.find(target, Intent::Point { gesture: gesture_of(click), position, attempt }, step).await?;
            // An option of a native list is chosen by the look itself.
            if !matches!(found.look, Look::Done) {
                self.send_pointer(&found, target, click).await?;
            }
            Ok(found.world)
        });
        self.settle(&delivered.await?, true, step).await
    }

    pub(super) async fn send_pointer(&self, found: &Found, target: &Target, click: Option<&Click<'_>>) -> Attempt<()> {
        let point = point_in_tab(found, target).await?;
        let sent = self.deliver(found, gesture_of(click), |input| {
            let Some(click) = click else { return input.send([movement(point)]) };
            let modifiers = Chord::of_modifiers(click.modifiers);
            input.send(modifiers.presses());
            input.send(click.events(point, modifiers.modifier_bits()));
            input.send(modifiers.releases());
        });
        sent.await
    }
}

fn gesture_of(click: Option<&Click>) -> Gesture {
    if click.is_some() { Gesture::Click } else { Gesture::Hover }
}

/// Where a look's point lies, if the pointer would get through the frames around it.
pub(super) async fn point_in_tab(found: &Found, target: &Target) -> Attempt<Point> {
    let mut point = point_of(&found.look)?;
    for parent in found.parents.iter().rev() {
        point = point_of(&accept(parent.ask(&Call::PassThrough { point }).await?, target, 0)?)?;
    }
    Ok(point)
}

fn point_of(look: &Look) -> Result<Point, Obstacle> {
    if let Look::Ready { point: Some(point) } = look { Ok(*point) } else { Err(Obstacle::Replaced) }
}
