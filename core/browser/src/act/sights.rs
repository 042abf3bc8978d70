//! The page as a model is told of it, and the way back from a ref to its element.

use crate::{
    failure::{Class, Failure},
    locate::Locator,
    origin::off_limits,
    page::Window,
    script::{Call, Holdings, Look, Sight, World, parse_ref},
    step::{Attempt, Obstacle, Step},
};
use futures::{FutureExt, future::BoxFuture};
use kit_util::text::clip;
use std::time::Duration;
use tokio::time::timeout;

/// A frame that does not answer is shown empty.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

impl Window {
    /// The whole page in its order, with each frame's content under it.
    pub async fn sights(&self, step: &Step<'_>) -> Result<Vec<Sight>, Failure> {
        step.retry("to read the page", |_| async { self.sights_in(self.steady_world(None, step).await?).await }).await
    }

    fn sights_in(&self, world: World) -> BoxFuture<'_, Attempt<Vec<Sight>>> {
        async move {
            let first_ref = self.read(|state| state.last_ref + 1);
            let Look::Sights { nodes, unused_ref } = world.ask(&Call::Sights { first_ref }).await? else {
                return Err(Obstacle::Replaced.into());
            };
            self.update(|state| state.last_ref = unused_ref - 1);
            let mut all = Vec::with_capacity(nodes.len());
            for node in nodes {
                let (frame, depth) = (node.frame.zip(node.r#ref), node.depth);
                all.push(node);
                let Some((index, frame_ref)) = frame else { continue };
                let inner = timeout(FRAME_PATIENCE, self.sights_in_frame(&world, index)).await.ok().flatten();
                for mut sight in inner.into_iter().flatten() {
                    sight.depth += depth + 1;
                    sight.within.insert(0, frame_ref);
                    all.push(sight);
                }
            }
            Ok(all)
        }
        .boxed()
    }

    async fn sights_in_frame(&self, parent: &World, index: usize) -> Option<Vec<Sight>> {
        let frame = parent.held_frame(index).await.ok()??;
        if let Some(origin) = self.foreign_origin(&frame) {
            let name = format!("({})", off_limits(&origin));
            return Some(vec![Sight { role: "text".into(), name, ..Sight::default() }]);
        }
        self.sights_in(self.with_tab(|tab| tab.frames.get(&frame)?.world.clone()).ok()??).await.ok()
    }

    /// The most durable locators of the frames around a ref's element, and then its own.
    pub async fn route_to(&self, written: &str, ignores_text: bool, step: &Step<'_>) -> Result<Vec<Locator>, Failure> {
        let stale = || {
            let detail = format!(
                "The ref {:?} is not on the page now. Take a new one from `find` or `snapshot`",
                clip(written, 40)
            );
            Class::ElementNotFound.because(detail)
        };
        let refs = &parse_ref(written).ok_or_else(stale)?;
        let routed = step.retry(format!("for {written}"), |_| async move {
            let (mut world, mut route) = (self.steady_world(None, step).await?, Vec::new());
            for r#ref in refs.iter().copied() {
                if !route.is_empty() {
                    let frame = world.held_frame(0).await?.ok_or_else(stale)?;
                    world = self.steady_world(Some(&frame), step).await?;
                }
                let Look::Route { locator } = world.ask(&Call::RouteToRef { r#ref, ignores_text }).await? else {
                    return Err(stale().into());
                };
                route.push(locator);
            }
            Ok(route)
        });
        routed.await
    }

    /// Those of every tab and frame together.
    pub async fn holdings(&self, step: &Step<'_>) -> Result<Holdings, Failure> {
        let gathered = step.retry("to read the page", |_| async {
            self.steady_world(None, step).await?;
            let worlds: Vec<_> = self.read(|state| state.tabs.iter().flat_map(|tab| tab.worlds()).cloned().collect());
            let mut all = Holdings::default();
            for world in worlds {
                let Look::Holdings(own) = world.ask(&Call::Holdings).await? else { continue };
                for (sum, text) in
                    [(&mut all.typed, own.typed), (&mut all.shown, own.shown), (&mut all.stored, own.stored)]
                {
                    sum.extend(["\n", &text]);
                }
            }
            Ok(all)
        });
        gathered.await
    }
}
