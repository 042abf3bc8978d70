use super::{deliver::Input, find::accept};
use crate::{
    cdp::commands::{MouseEvent, ScrollIntoView, WheelEvent},
    failure::Failure,
    locate::Target,
    page::{Tab, Window},
    script::{Call, Intent, Look, Point, World},
    step::{Attempt, Obstacle, Step},
};
use std::{collections::HashSet, time::Duration};
use tokio::time::Instant;

/// Of what is in view. The overlap keeps a row from slipping through between two looks.
const STRIDE: f64 = 0.8;
/// For the rows that one turn has asked the server for.
const ROWS_PATIENCE: Duration = Duration::from_secs(2);

/// In pixels, to the right and down.
#[derive(Clone, Copy)]
pub struct Distance {
    pub x: f64,
    pub y: f64,
}

struct Turned {
    world: World,
    has_moved: bool,
}

impl Window {
    pub async fn scroll_by(&self, target: &Target, by: Distance, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to scroll {target}");
        let rest = self.confirm_place(&goal, target, step).await?;
        let turned = rest.retry(&goal, |_| self.turn_wheel(target, by, false, &rest)).await?;
        self.settle(&turned.world, true, step).await
    }

    /// Each turn goes `by`, but never further than what is in view.
    pub async fn scroll_until(
        &self,
        target: &Target,
        until: &Target,
        by: Distance,
        step: &Step<'_>,
    ) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to scroll {target} to {until}");
        let step = &self.confirm_place(&goal, target, step).await?;
        let reached = step.retry(&goal, |_| async move {
            self.ensure_no_error_page()?;
            if self.count_shown(until, step).await? > 0 {
                return self.bring_into_view(until, step).await;
            }
            let earlier: HashSet<_> = self.with_tab(|tab| tab.requests.keys().cloned().collect())?;
            let Turned { has_moved, .. } = self.turn_wheel(target, by, true, step).await?;
            let patience = (Instant::now() + ROWS_PATIENCE).min(step.deadline());
            let is_fetching = |tab: &Tab| {
                tab.requests.iter().any(|(id, it)| !earlier.contains(id) && !it.is_stream && !it.is_answered)
            };
            self.wait(|tab| is_fetching(tab).then_some(patience)).await?;
            Err(match has_moved {
                true => Obstacle::Unmet("it had not come up yet".into()).into(),
                false => Obstacle::Missing("the end came first. A negative `by` scrolls the other way".into()).into(),
            })
        });
        self.settle(&reached.await?, true, step).await
    }

    /// Done once, since each turn changes what the element shows. Gives the rest of the step.
    async fn confirm_place<'a>(&self, goal: &str, target: &Target, step: &Step<'a>) -> Result<Step<'a>, Failure> {
        let wanted =
            step.wanted.as_ref().filter(|it| target.locator().is_some() && (it.describes || it.recorded.is_some()));
        if let Some(wanted) = wanted {
            let search = step.for_place(target, wanted.recorded);
            search.retry(goal, |_| self.find(target, Intent::Find, &search)).await?;
            step.findings.lock().identity = search.into_findings().identity;
        }
        Ok(step.for_another_element())
    }

    async fn bring_into_view(&self, target: &Target, step: &Step<'_>) -> Attempt<World> {
        let world = self.find(target, Intent::Count, step).await?.world;
        let first = world.held(0).await?;
        // One with no box of its own cannot be scrolled to, and has matched all the same.
        let _ = world.session.send(ScrollIntoView { object_id: first.id.clone() }).await;
        Ok(world)
    }

    async fn turn_wheel(&self, target: &Target, by: Distance, is_search: bool, step: &Step<'_>) -> Attempt<Turned> {
        let found = self.find(target, Intent::Wheel { is_sideways: by.x.abs() > by.y.abs() }, step).await?;
        let Look::Aimed { mut point, extent } = found.look else { return Err(Obstacle::Replaced.into()) };
        for parent in found.parents.iter().rev() {
            let look = accept(parent.ask(&Call::PassThrough { point }).await?, target, 0)?;
            let Look::Ready { point: Some(outer) } = look else { return Err(Obstacle::Replaced.into()) };
            point = outer;
        }
        let longest = if is_search { (extent * STRIDE).max(1.0) } else { f64::MAX };
        let (Point { x, y }, limited) = (point, |delta: f64| delta.clamp(-longest, longest));
        let mut input = Input::new(self.with_tab(|tab| tab.session.clone())?);
        input.send([MouseEvent { r#type: "mouseMoved", x, y, ..MouseEvent::default() }]);
        input.send([WheelEvent { r#type: "mouseWheel", x, y, delta_x: limited(by.x), delta_y: limited(by.y) }]);
        input.handled().await?;
        // The wheel has turned, so a page that has gone since is no reason to turn it again.
        let followed = found.world.ask(&Call::FollowWheel { awaits_redraw: is_search }).await;
        Ok(Turned { world: found.world, has_moved: !matches!(followed, Ok(Look::Scrolled { has_moved: false })) })
    }
}
