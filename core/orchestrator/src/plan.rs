//! Turns a submission into jobs.

use crate::types::{MAX_ENTRIES, MAX_RETRIES, Regions, RunMode, RunRequest, RunnerConfig};
use kit_checks::{
    Input, Issue,
    http::{MAX_BODY_BYTES, MAX_RUNNERS, input_url},
};
use kit_util::json;
use std::collections::HashMap;
use url::Url;

const MAX_LABEL_BYTES: usize = 1024;
const MAX_TAGS: usize = 100;
/// What a call to a region holds beside its entries and `url`, with every byte of its labels escaped.
const ENVELOPE_BYTES: usize = 12 * MAX_LABEL_BYTES + 200;

fn entry_issue(index: usize, field: &str, message: impl ToString) -> Issue {
    Issue::new(["runners".into(), index.into(), field.into()], message)
}

fn url_json(entry: &RunnerConfig) -> String {
    json::to_string(&entry.input.as_ref().and_then(Input::url))
}

/// The entries of each job, by position. A job is split where a region would refuse it as too large.
pub fn group(entries: &[RunnerConfig]) -> Vec<Vec<usize>> {
    let mut jobs: Vec<Vec<usize>> = Vec::new();
    let mut open = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        let (url, size) = (url_json(entry), json::to_string(entry).len() + 1);
        let empty = ENVELOPE_BYTES + url.len();
        let (job, bytes) = open.entry((url, &entry.region)).or_insert((jobs.len(), empty));
        if jobs.get(*job).is_none_or(|job| job.len() == MAX_RUNNERS || *bytes + size > MAX_BODY_BYTES) {
            (*job, *bytes) = (jobs.len(), empty);
            jobs.push(Vec::new());
        }
        jobs[*job].push(index);
        *bytes += size;
    }
    jobs
}

impl RunRequest {
    /// Gives every address that the request names.
    pub fn check(&self, regions: &Regions) -> Result<Vec<Url>, Issue> {
        let issue = |field: &str, message: String| Err(Issue::new([field.into()], message));
        if !(1..=MAX_ENTRIES).contains(&self.runners.len()) {
            return issue("runners", format!("must list from 1 to {MAX_ENTRIES} entries"));
        }
        // These could not be read back as a path.
        if let Some(id) = self.run_id.as_deref()
            && (["", ".", "..", "docs", "ui", "monitors", "spec.json"].contains(&id) || id.len() > MAX_LABEL_BYTES)
        {
            return issue(
                "runId",
                format!("must be 1 to {MAX_LABEL_BYTES} bytes, and not ., .., docs, ui, monitors or spec.json"),
            );
        }
        if self
            .tags
            .as_ref()
            .is_some_and(|tags| tags.len() > MAX_TAGS || tags.iter().any(|it| it.len() > MAX_LABEL_BYTES))
        {
            return issue("tags", format!("may hold {MAX_TAGS} tags of {MAX_LABEL_BYTES} bytes each"));
        }
        if self.retries > Some(MAX_RETRIES) {
            return issue("retries", format!("may be at most {MAX_RETRIES}"));
        }

        let mut urls = Vec::new();
        for (index, entry) in self.runners.iter().enumerate() {
            if entry.name.is_empty() {
                return Err(entry_issue(index, "name", "must not be empty"));
            }
            if let Some(input) = &entry.input {
                urls.extend(input_url(input, &["runners".into(), index.into(), "input".into()])?);
            }
            if self.mode == RunMode::Local {
                continue;
            }
            if !entry.region.as_ref().is_some_and(|region| regions.contains_key(region)) {
                let names: Vec<_> = regions.keys().map(String::as_str).collect();
                let known = if names.is_empty() { "none: set PLAYWRIGHT_RUNNERS".into() } else { names.join(", ") };
                let problem =
                    entry.region.as_ref().map_or("is required".into(), |it| format!("{it:?} is not configured"));
                return Err(entry_issue(
                    index,
                    "region",
                    format!("{problem} for remote mode. Configured regions: {known}"),
                ));
            }
            if ENVELOPE_BYTES + url_json(entry).len() + json::to_string(entry).len() > MAX_BODY_BYTES {
                return Err(entry_issue(index, "input", "is too large for a region, which takes 1 MiB"));
            }
        }
        Ok(urls)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn entry(url: u8, region: u8, padding: usize) -> RunnerConfig {
        let input = json::decode(json!({ "url": url.to_string(), "padding": " ".repeat(padding) })).ok();
        RunnerConfig { name: "r".into(), region: Some(region.to_string()), input }
    }

    #[test]
    fn a_job_is_split_at_either_limit() {
        let sizes = |entries: Vec<RunnerConfig>| group(&entries).iter().map(Vec::len).collect::<Vec<_>>();
        assert_eq!(sizes(vec![entry(0, 0, 0); 2001]), [1000, 1000, 1]);
        assert_eq!(sizes(vec![entry(0, 0, 400_000); 3]), [2, 1]);
    }

    #[test]
    fn a_fault_is_named_by_its_field() {
        let regions: Regions = json::decode(json!({ "eu": "http://127.0.0.1:1" })).unwrap();
        let field = |request| json::decode::<RunRequest>(request).unwrap().check(&regions).err()?.field();
        let in_eu = json!({ "name": "r", "region": "eu" });
        assert_eq!(field(json!({ "mode": "remote", "runners": [in_eu] })), None);
        assert_eq!(field(json!({ "mode": "remote", "runners": [] })).unwrap(), "runners");
        assert_eq!(field(json!({ "mode": "local", "runners": [in_eu], "runId": "docs" })).unwrap(), "runId");
        assert_eq!(
            field(json!({ "mode": "remote", "runners": [in_eu, { "name": "r" }] })).unwrap(),
            "runners[1].region"
        );
    }

    proptest! {
        #[test]
        fn each_entry_is_in_the_one_job_of_its_url_and_region(keys in prop::collection::vec((0..3_u8, 0..3_u8), 1..30)) {
            let jobs = group(&keys.iter().map(|(url, region)| entry(*url, *region, 0)).collect::<Vec<_>>());
            prop_assert!(jobs.is_sorted_by_key(|job| job[0]));
            prop_assert_eq!(jobs.concat().len(), keys.len());
            for job in jobs {
                prop_assert_eq!(&job, &(0..keys.len()).filter(|at| keys[*at] == keys[job[0]]).collect::<Vec<_>>());
            }
        }
    }
}
