use super::yaml;
use crate::{
    failure::Failure,
    locate::Target,
    origin::off_limits,
    page::Window,
    script::{Call, Intent, Look, OutlineNode, World},
    step::Step,
};
use futures::{FutureExt, future::BoxFuture};
use std::time::Duration;
use tokio::time::timeout;

/// A frame that does not answer is shown empty.
const FRAME_PATIENCE: Duration = Duration::from_secs(2);

impl Window {
    /// The accessibility tree as YAML, with each frame's content under its `iframe` line.
    pub async fn snapshot(&self, target: &Target, step: &Step<'_>) -> Result<String, Failure> {
        let found = step.retry(format!("to read {target}"), |_| self.find(target, Intent::Outline, step)).await?;
        Ok(yaml::render(&self.with_frames(&found.world, found.look).await))
    }

    fn with_frames<'a>(&'a self, world: &'a World, look: Look) -> BoxFuture<'a, Vec<OutlineNode>> {
        async move {
            let Look::Outline { nodes } = look else { return Vec::new() };
            let mut all = Vec::with_capacity(nodes.len());
            for node in nodes {
                let frame = if let OutlineNode::Frame { depth, index } = node { Some((depth, index)) } else { None };
                all.push(node);
                if let Some((depth, index)) = frame
                    && let Ok(Some((inner, look))) = timeout(FRAME_PATIENCE, self.outline_frame(world, index)).await
                {
                    all.extend(self.with_frames(&inner, look).await.into_iter().map(|node| node.nested(depth + 1)));
                }
            }
            all
        }
        .boxed()
    }

    async fn outline_frame(&self, parent: &World, index: usize) -> Option<(World, Look)> {
        let frame = parent.held_frame(index).await.ok()??;
        if let Some(origin) = self.foreign_origin(&frame) {
            let notice = OutlineNode::Text { depth: 0, text: format!("({})", off_limits(&origin)) };
            return Some((parent.clone(), Look::Outline { nodes: vec![notice] }));
        }
        let world = self.with_tab(|tab| tab.frames.get(&frame)?.world.clone()).ok()??;
        let look = world.ask(&Call::Look { path: &[], intent: Intent::Outline }).await.ok()?;
        Some((world, look))
    }
}
