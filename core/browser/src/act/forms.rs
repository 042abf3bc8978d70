//! Controls that are set directly, as their pickers are native windows.

use crate::{
    cdp::commands::SetFiles,
    failure::Failure,
    locate::Target,
    page::Window,
    script::{Choice, Intent, Look},
    step::Step,
};
use std::path::PathBuf;

impl Window {
    pub async fn select(&self, target: &Target, choices: &[Choice], step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to select in {target}");
        let found = step.retry(goal, |_| self.find(target, Intent::Select { choices }, step)).await?;
        self.settle(&found.world, true, step).await
    }

    /// The paths must be absolute.
    pub async fn upload(&self, target: &Target, files: &[PathBuf], step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let delivered = step.retry(format!("to upload to {target}"), |_| async move {
            let found = self.find(target, Intent::Upload { count: files.len() }, step).await?;
            if !matches!(found.look, Look::Done) {
                let input = found.world.held(0).await?;
                let files = files.iter().map(|file| file.to_string_lossy().into()).collect();
                found.world.session.send(SetFiles { object_id: input.id.clone(), files }).await?;
            }
            Ok(found.world)
        });
        self.settle(&delivered.await?, true, step).await
    }
}
