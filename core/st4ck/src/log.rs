//! The execution log that the server keeps.

use crate::{
    options::{HostedOptions, Mode},
    platform::Platform,
};
use kit_browser::Failure;
use kit_replay::Replayed;
use kit_util::time::Timestamp;
use serde_json::json;

pub struct Log<'a> {
    pub platform: &'a Platform<'a>,
    pub options: &'a HostedOptions,
    pub started_at: Timestamp,
}

impl Log<'_> {
    /// With no outcome yet, the run is saved as running.
    pub async fn save(&self, outcome: Option<&Replayed>) -> Result<(), Failure> {
        let Self { platform, options, started_at } = self;
        if options.mode == Some(Mode::Authoring) {
            return Ok(());
        }
        let status = outcome.map_or(json!("running"), |it| json!(it.status));
        let blocks = outcome.map_or_else(|| platform.earlier_blocks.clone(), |it| json!(it.blocks));
        let failed_at = blocks
            .as_array()
            .into_iter()
            .flatten()
            .position(|block| block["status"] == "failed")
            .filter(|_| outcome.is_some());
        let mut log = json!({
            "test_case_id": options.test_case_id,
            "runner_type": "deterministic",
            "base_url": options.base_url,
            "started_at": started_at,
            "finished_at": outcome.map(|_| Timestamp::now()),
            "status": status,
            "blocks": blocks,
            "acquired_profiles": platform.acquired().await,
        });
        for (key, value) in [
            ("failed_at_block", json!(failed_at)),
            ("branch", json!(options.branch)),
            ("git_sha", json!(options.git_sha)),
        ] {
            if !value.is_null() {
                log[key] = value;
            }
        }
        platform.save_log(status, log).await
    }
}
