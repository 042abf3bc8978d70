//! Drags with the real mouse. Chrome turns the same events into native drag and drop.

use super::{
    find::Found,
    pointer::{movement, point_in_tab},
};
use crate::{
    cdp::commands::{CancelDragging, MouseEvent},
    failure::Failure,
    locate::Target,
    page::Window,
    script::{Call, DropStage, Gesture, Intent, Point, World},
    step::{Attempt, Obstacle, Setback, Step},
};

/// Past the distance at which Chrome and the common libraries take a press for a drag.
const START_DISTANCE: f64 = 12.0;
const MOVES_TO_START: u8 = 2;
const MOVES_ON_THE_WAY: u8 = 6;

/// One end of a drag.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub target: &'a Target,
    /// From the element's top left corner.
    pub position: Option<Point>,
}

/// The button is down.
struct Grip {
    world: World,
    at: Point,
    /// Where the destination was before the press, if it was in reach.
    destination: Option<Point>,
}

fn holding(point: Point) -> MouseEvent {
    MouseEvent { button: Some("left"), buttons: Some(1), force: Some(0.5), ..movement(point) }
}

fn release(point: Point) -> MouseEvent {
    let (r#type, button) = ("mouseReleased", Some("left"));
    MouseEvent { r#type, button, buttons: Some(0), click_count: Some(1), ..movement(point) }
}

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

impl Grip {
    fn start(&self) -> Point {
        let Some(to) = self.destination else { return Point { x: self.at.x + START_DISTANCE, ..self.at } };
        between(self.at, to, (START_DISTANCE / (to.x - self.at.x).hypot(to.y - self.at.y)).min(1.0))
    }
}

impl Window {
    pub async fn drag(&self, from: Spot<'_>, to: Spot<'_>, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to drag {} to {}", from.target, to.target);
        let grip = step.retry(&goal, |attempt| self.grip(from, to, attempt, step)).await?;
        let carried = self.carry(&goal, &grip, to, step).await;
        if carried.is_err() {
            let _ = step.unless_hung(&goal, self.put_back(&grip)).await;
        }
        self.settle(&carried?, true, step).await
    }

    async fn grip(&self, from: Spot<'_>, to: Spot<'_>, attempt: u32, step: &Step<'_>) -> Attempt<Grip> {
        let intent = Intent::Point { gesture: Gesture::Drag, position: from.position, attempt };
        let found = self.find(from.target, intent, step).await?;
        let at = point_in_tab(&found, from.target).await?;
        let search = step.for_place(to.target, step.recorded_to);
        let destination = match self.aim(to, DropStage::Survey, 0, &search).await {
            Ok((_, point)) => Some(point),
            Err(setback @ (Setback::Fail(_) | Setback::Retry(Obstacle::Ambiguous(_)))) => return Err(setback),
            // It may need a scroll, or show only during a drag.
            Err(_) => None,
        };
        step.findings.lock().identity_of_to = search.into_findings().identity;
        let press = MouseEvent { r#type: "mousePressed", click_count: Some(1), ..holding(at) };
        let pressed = self.deliver(&found, Gesture::Drag, |input| input.send([movement(at), press])).await;
        if pressed.is_err() {
            self.move_through([release(at)]).await?;
        }
        pressed.map(|()| Grip { world: found.world, at, destination })
    }

    /// Gives the document that the drop went to.
    async fn carry(&self, goal: &str, grip: &Grip, to: Spot<'_>, step: &Step<'_>) -> Result<World, Failure> {
        let start = grip.start();
        step.unless_hung(goal, self.glide(grip, grip.at, start, MOVES_TO_START)).await??;
        // A drag reorders and redraws what it passes, so the place is judged before it where that can be done.
        let (stage, search) = match grip.destination {
            Some(_) => (DropStage::Follow, step.for_another_element()),
            None => (DropStage::Reach, step.for_place(to.target, step.recorded_to)),
        };
        let (found, end) = search.retry(goal, |attempt| self.aim(to, stage, attempt, &search)).await?;
        if let Some(identity) = search.into_findings().identity {
            step.findings.lock().identity_of_to = Some(identity);
        }
        let dropped = async {
            self.glide(grip, start, end, MOVES_ON_THE_WAY).await?;
            // The first move onto an element only enters it. It accepts a drop at the next.
            self.glide(grip, end, end, 1).await?;
            self.move_through([release(end)]).await
        };
        step.unless_hung(goal, dropped).await??;
        Ok(found.world)
    }

    /// What was picked up goes back, and the next step finds the button up.
    async fn put_back(&self, grip: &Grip) -> Result<(), Failure> {
        self.with_tab(|tab| tab.session.post(CancelDragging {}))?;
        let _ = grip.world.ask(&Call::Shield { gesture: Gesture::Release }).await;
        let released = self.move_through([holding(grip.at), release(grip.at)]).await;
        let _ = grip.world.ask(&Call::Lower).await;
        released
    }

    async fn aim(&self, to: Spot<'_>, stage: DropStage, attempt: u32, step: &Step<'_>) -> Attempt<(Found, Point)> {
        let found = self.find(to.target, Intent::Drop { position: to.position, stage, attempt }, step).await?;
        let point = point_in_tab(&found, to.target).await?;
        Ok((found, point))
    }

    /// Then lets the page draw, which is when many libraries work out what is under the pointer.
    async fn glide(&self, grip: &Grip, from: Point, to: Point, moves: u8) -> Result<(), Failure> {
        let way = (1..=moves).map(|done| holding(between(from, to, f64::from(done) / f64::from(moves))));
        self.move_through(way).await?;
        let _ = grip.world.ask(&Call::Settle { always_frame: true, next: None }).await;
        Ok(())
    }

    /// One at a time, since Chrome merges the moves that are waiting.
    async fn move_through(&self, events: impl IntoIterator<Item = MouseEvent>) -> Result<(), Failure> {
        for event in events {
            match self.with_tab(|tab| tab.session.send(event))?.await {
                Err(error) if !error.is_document_gone() => return Err(error.into()),
                _ => {}
            }
        }
        Ok(())
    }
}
