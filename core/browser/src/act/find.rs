//! Follows a target through frames to its element.

use super::identify::Search;
use crate::{
    failure::Class,
    locate::Target,
    origin::off_limits,
    page::{Navigation, Tab, Window},
    script::{Intent, Look, World},
    step::{Attempt, Obstacle, Setback, Step},
};

pub struct Found {
    /// The document that holds the element.
    pub world: World,
    /// The documents around it, from the outermost. Each holds the frame that leads on.
    pub parents: Vec<World>,
    /// How many parts of the target those used up.
    pub used: usize,
    pub frames_visible: bool,
    pub look: Look,
}

impl Found {
    pub fn worlds(&self) -> impl Iterator<Item = &World> {
        self.parents.iter().chain([&self.world])
    }
}

fn leaving(tab: &Tab, frame: &str) -> Option<Obstacle> {
    match &tab.frames.get(frame)?.navigation {
        Navigation::Started { url, .. } => Some(Obstacle::Unmet(format!("{url} was still loading"))),
        other => other.is_leaving().then(|| Obstacle::Unmet("the page was about to navigate".into())),
    }
}

impl Window {
    /// The world of a frame, or of the main frame, once no navigation is about to replace it.
    pub(super) async fn steady_world(&self, frame: Option<&str>, step: &Step<'_>) -> Attempt<World> {
        self.wait(|tab| step.arrival_time(tab.frames.get(frame.unwrap_or(&tab.id))?)).await?;
        let world = self.with_tab(|tab| {
            let frame = frame.unwrap_or(&tab.id);
            let world = tab.frames.get(frame).and_then(|frame| frame.world.clone());
            leaving(tab, frame).map_or(world.ok_or(Obstacle::Unmet("a frame had no document yet".into())), Err)
        })?;
        Ok(world?)
    }

    pub(super) async fn find(&self, target: &Target, intent: Intent<'_>, step: &Step<'_>) -> Attempt<Found> {
        let mut world = self.steady_world(None, step).await?;
        let (mut parents, mut used, mut frames_visible) = (Vec::new(), 0, true);
        loop {
            match (Search { window: self, step, world: &world, path: &target.0[used..], intent }).look().await? {
                Look::Frame { used: more, visible } => {
                    let frame = world.held_frame(0).await?.ok_or(Obstacle::Replaced)?;
                    if let Some(origin) = self.foreign_origin(&frame) {
                        return Err(off_limits(&origin).into());
                    }
                    parents.push(world);
                    world = self.steady_world(Some(&frame), step).await?;
                    used += more;
                    frames_visible &= visible;
                }
                look => {
                    let found = Found { world, parents, used, frames_visible, look: accept(look, target, used)? };
                    // Done is done; anything else would go to a page that has begun to leave during the look.
                    if !matches!(found.look, Look::Done) {
                        self.ensure_staying(&found)?;
                    }
                    return Ok(found);
                }
            }
        }
    }

    pub(super) fn ensure_staying(&self, found: &Found) -> Attempt<()> {
        let obstacle = self.with_tab(|tab| {
            found.worlds().find_map(|world| match tab.worlds().any(|live| live.id == world.id) {
                true => leaving(tab, &world.frame),
                false => Some(Obstacle::Replaced),
            })
        })?;
        obstacle.map_or(Ok(()), |obstacle| Err(obstacle.into()))
    }
}

/// Lets through the answers that allow a step to go on. `used` parts of the target lie in outer documents.
pub fn accept(look: Look, target: &Target, used: usize) -> Attempt<Look> {
    let fail = |class: Class, reason| Setback::Fail(class.because(format!("Cannot use {target}: {reason}")));
    Err(match look {
        Look::Missing { part } => Obstacle::Missing(format!("nothing matched {}", target.up_to(used + part))).into(),
        Look::Ambiguous { part, count, first, is_any_shown } => {
            let more = if count > first.len() { ", …" } else { "" };
            let matches = format!("{count} elements matched {}: {}{more}", target.up_to(used + part), first.join(", "));
            if is_any_shown { Obstacle::Ambiguous(matches) } else { Obstacle::AllHidden(matches) }.into()
        }
        Look::NoOption { wanted, present } => {
            let present = if present.is_empty() { "none".into() } else { present.join(", ") };
            Obstacle::Missing(format!("it has no option {wanted}; its options are {present}")).into()
        }
        Look::Blocked { reason } => Obstacle::Blocked(reason).into(),
        Look::Moving { element } => Obstacle::Moving(element).into(),
        Look::Replaced => Obstacle::Replaced.into(),
        Look::Unfit { reason } => fail(Class::ElementNotActionable, reason),
        Look::Invalid { reason } => fail(Class::InvalidCommand, reason),
        usable => return Ok(usable),
    })
}
