use super::{
    find::{Found, accept},
    keys::{Chord, Modifier},
};
use crate::{
    cdp::commands::MouseEvent,
    failure::Failure,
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
}

fn movement(Point { x, y }: Point) -> MouseEvent {
    MouseEvent { r#type: "mouseMoved", x, y, ..MouseEvent::default() }
}

impl Click<'_> {
    const PLAIN: Self = Self { button: Button::Left, count: 1, modifiers: &[] };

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
        self.point(&format!("to click {target}"), target, Some(click), step).await
    }

    pub async fn hover(&self, target: &Target, step: &Step<'_>) -> Result<(), Failure> {
        self.point(&format!("to hover over {target}"), target, None, step).await
    }

    pub async fn set_checked(&self, target: &Target, checked: bool, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to {} {target}", if checked { "check" } else { "uncheck" });
        let clicked = step.retry(&goal, |attempt| async move {
            let found = self.find(target, Intent::Toggle { checked, attempt }, step).await?;
            if matches!(found.look, Look::Done) {
                return Ok(None);
            }
            self.send_pointer(&found, target, Some(&Click::PLAIN)).await?;
            Ok(Some(found))
        });
        let Some(Found { world, used, .. }) = &clicked.await? else { return Ok(()) };
        self.settle(world, true, step).await?;

        let confirmation = Step::new(step.remaining().min(TOGGLE_PATIENCE));
        let confirmed = confirmation.retry(&goal, |_| async move {
            match world.ask(&Call::ConfirmToggle { path: &target.0[*used..], checked }).await {
                // The click landed and the page went on to another.
                Err(error) if error.is_document_gone() => Ok(()),
                look => accept(look?, target, *used).map(drop),
            }
        });
        confirmed.await
    }

    async fn point(
        &self,
        goal: &str,
        target: &Target,
        click: Option<&Click<'_>>,
        step: &Step<'_>,
    ) -> Result<(), Failure> {
        self.begin_action(step);
        let delivered = step.retry(goal, |attempt| async move {
            let found = self.find(target, Intent::Point { gesture: gesture_of(click), attempt }, step).await?;
            self.send_pointer(&found, target, click).await?;
            Ok(found.world)
        });
        self.settle(&delivered.await?, true, step).await
    }

    async fn send_pointer(&self, found: &Found, target: &Target, click: Option<&Click<'_>>) -> Attempt<()> {
        let mut point = point_of(&found.look)?;
        for parent in found.parents.iter().rev() {
            point = point_of(&accept(parent.ask(&Call::PassThrough { point }).await?, target, 0)?)?;
        }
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

fn point_of(look: &Look) -> Result<Point, Obstacle> {
    if let Look::Ready { point: Some(point) } = look { Ok(*point) } else { Err(Obstacle::Replaced) }
}
