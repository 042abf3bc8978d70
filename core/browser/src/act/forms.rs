//! Controls that are set directly, as their pickers are native windows.

use crate::{
    Failure, Step, Target, Window,
    world::{Intent, Look},
};
use chromiumoxide::cdp::browser_protocol::dom::SetFileInputFilesParams;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use ts_rs::TS;

/// An option of a `<select>`. A bare string is its value or else its label.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(untagged, deny_unknown_fields, expecting = "expected a string, {value}, {label}, {index} or an array of these")]
pub enum Choice {
    Text(String),
    Value { value: String },
    Label { label: String },
    Index { index: u32 },
}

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
                let command = SetFileInputFilesParams {
                    object_id: Some(input.id.clone()),
                    ..SetFileInputFilesParams::new(files)
                };
                found.world.session.send(command).await?;
            }
            Ok(found.world)
        });
        self.settle(&delivered.await?, true, step).await
    }
}
