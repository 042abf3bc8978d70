//! A test made ready to run. All that can be refused is refused here, before Chrome starts.

use crate::{
    action::{Action, SavedAction},
    file::{Block, Entry, Flaw, TestFile},
    options::page_address,
    placeholders::Placeholders,
    protocol::RunnerError,
    rebase::{Rebase, moved},
    secrets::Secrets,
};
use kit_common::json;
use std::path::Path;
use url::Url;

pub struct Plan {
    pub name: String,
    pub blocks: Vec<Block<Action>>,
    pub placeholders: Placeholders,
}

impl Plan {
    /// `deployment` takes the place of the origin that the test was recorded on.
    pub fn load(path: &Path, deployment: Option<&Url>) -> Result<Self, RunnerError> {
        let TestFile { mut header, blocks } = TestFile::read(path).map_err(RunnerError::InvalidTestFile)?;
        let invalid = |flaw: Flaw| RunnerError::InvalidTestFile(flaw.in_file(path));
        let recorded = match (header.get("base_url"), deployment) {
            (Some((url, line)), _) => {
                page_address(url).map_err(|why| invalid(Flaw::at(*line, format!("`base_url` {why}"))))?
            }
            (None, Some(deployment)) => deployment.clone(),
            (None, None) => return Err(invalid(Flaw::at(1, "the header has no `base_url`"))),
        };
        let rebase = deployment.and_then(|to| Rebase::new(&recorded, to));
        let base_url = deployment.map_or(recorded.clone(), |to| moved(&recorded, to));
        let mut placeholders = Placeholders { base_url, secrets: Secrets::of_test(path) };

        let mut prepare = |(line, entry)| match entry {
            Entry::Pause { brief, expected_outcome } => Ok((line, Entry::Pause { brief, expected_outcome })),
            Entry::Saved(saved) => match prepare_action(saved, rebase.as_ref(), &mut placeholders) {
                Ok(action) => Ok((line, Entry::Saved(action))),
                Err(problem) => Err(invalid(Flaw::at(line, placeholders.secrets.mask.hidden(problem)))),
            },
        };
        let blocks = blocks.into_iter().map(|Block { kind, mode, window, is_critical, entries }| {
            let entries = entries.into_iter().map(&mut prepare).collect::<Result<_, _>>()?;
            Ok(Block { kind, mode, window, is_critical, entries })
        });
        let blocks = blocks.collect::<Result<_, RunnerError>>()?;
        placeholders.secrets.ensure_found().map_err(RunnerError::MissingSecret)?;

        let stem = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name: header.remove("name").map_or_else(stem, |(name, _)| name), blocks, placeholders })
    }
}

fn prepare_action(
    mut saved: SavedAction,
    rebase: Option<&Rebase>,
    placeholders: &mut Placeholders,
) -> Result<Action, String> {
    if let Some(rebase) = rebase {
        json::edit_strings(&mut saved.args, &mut |text| rebase.apply(text));
        saved.secret_origin.iter_mut().for_each(|origin| rebase.apply(origin));
    }
    let mut action = saved.prepare(placeholders).map_err(|failure| failure.detail)?;
    if action.has_secret {
        action.secret_origin.get_or_insert_with(|| placeholders.base_origin());
    }
    Ok(action)
}
