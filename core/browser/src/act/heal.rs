//! Notes what an element is while recording, and looks for it by other routes in a replay.

use crate::{
    cdp::CdpError,
    identity::{Ladder, Purpose, Trace},
    locate::Part,
    script::{Call, Intent, Look, World},
    step::{Findings, Step},
};
use std::time::Duration;

/// How long the original locator has to itself, unless that is over half of the step's time.
const ORIGINAL_PATIENCE: Duration = Duration::from_secs(2);

impl Step<'_> {
    /// One look in one document, for the rest of a target.
    pub(super) async fn look(&self, world: &World, path: &[Part], intent: Intent<'_>) -> Result<Look, CdpError> {
        if let Some(purpose) = self.traces {
            let look = world
                .ask(&Call::Look { path, intent: Intent::Identify { is_acted_on: purpose != Purpose::Wait } })
                .await?;
            if let Look::Identified { target, fallbacks } = look {
                self.findings.lock().trace = Some(Trace { target: Some(*target), fallbacks });
            } else if !matches!(look, Look::Frame { .. }) {
                return Ok(look);
            }
        }
        let look = world.ask(&Call::Look { path, intent }).await?;
        let Some((ladder, (_, scope))) = self.ladder.zip(path.split_last()) else { return Ok(look) };
        let may_heal = {
            let mut findings = self.findings.lock();
            findings.healed_to = None;
            findings.was_matched |= matches!(look, Look::Blocked { .. } | Look::Found { .. } | Look::Ambiguous { .. });
            !findings.was_matched && self.elapsed() >= ORIGINAL_PATIENCE.min(self.timeout() / 2)
        };
        match look {
            Look::Missing { part } if part == scope.len() && may_heal => {
                Ok(self.heal(world, ladder, path, intent).await?.unwrap_or(look))
            }
            _ => Ok(look),
        }
    }

    async fn heal(
        &self,
        world: &World,
        ladder: &Ladder,
        path: &[Part],
        intent: Intent<'_>,
    ) -> Result<Option<Look>, CdpError> {
        let (scope, is_acted_on) = (&path[..path.len() - 1], ladder.purpose != Purpose::Wait);
        let surveyed = world.ask(&Call::Survey { scope, routes: &ladder.routes, is_acted_on }).await?;
        let Look::Surveyed { candidates, matches } = surveyed else { return Ok(None) };
        let Some((route, index)) = ladder.choose(&candidates, &matches) else { return Ok(None) };

        let identify = Intent::Identify { is_acted_on };
        let trace = match world.ask(&Call::Adopt { path, index, intent: identify }).await? {
            Look::Identified { target, fallbacks } => Trace { target: Some(*target), fallbacks },
            other => return Ok(Some(other)),
        };
        let look = world.ask(&Call::Adopt { path, index, intent }).await?;
        *self.findings.lock() = Findings { healed_to: Some(route.clone()), trace: Some(trace), was_matched: false };
        Ok(Some(look))
    }
}
