//! `record --session`: the recording starts signed in, and its header says by what.

use crate::{
    json_lines::JsonLines,
    options::Settings,
    protocol::RunnerError,
    run::{Plan, SignedIn, Stage},
    session::Context,
};
use kit_testfile::TestFile;
use std::{
    iter,
    path::{self, Component, Path, PathBuf},
    sync::Arc,
};

pub struct SignIn {
    plan: Plan,
    /// Its path from the new test's folder.
    pub reference: String,
}

/// For a folder that may not exist yet.
fn real_path(path: &Path) -> PathBuf {
    let whole = path::absolute(path.join(".")).unwrap_or_else(|_| path.into());
    let real =
        whole.ancestors().find_map(|known| Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?)));
    real.unwrap_or(whole)
}

fn path_from(folder: &Path, file: &Path) -> String {
    let (folder, file) = (real_path(folder), real_path(file));
    let shared = folder.components().zip(file.components()).take_while(|(one, other)| one == other).count();
    let up = iter::repeat_n(Component::ParentDir, folder.components().count() - shared);
    let parts: Vec<_> = up.chain(file.components().skip(shared)).map(|it| it.as_os_str().to_string_lossy()).collect();
    parts.join("/")
}

impl SignIn {
    /// `file` starts at the working directory, or else at the new test's folder.
    pub fn load(file: &Path, Context { folder, placeholders, settings, .. }: &Context) -> Result<Self, RunnerError> {
        let is_test =
            |path: &PathBuf| path.is_file() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        let path = [file.into(), folder.join(file)].into_iter().find(is_test).ok_or_else(|| {
            let advice = "Record the sign-in first, and give the path of its .md file";
            RunnerError::UsageError(format!("The session {} is no test file. {advice}", file.display()))
        })?;
        let file = TestFile::read(&path).map_err(RunnerError::InvalidTestFile)?;
        Ok(Self {
            plan: Plan::of_sign_in(file, &path, placeholders, None, settings)?,
            reference: path_from(folder, &path),
        })
    }

    /// In a Chrome of its own, so that the recording's never holds the password.
    pub async fn run(&self, Context { settings, console, .. }: &Context) -> Result<Arc<SignedIn>, RunnerError> {
        let (settings, console) = (Settings { is_guarded: false, ..(**settings).clone() }, console.silenced());
        let stage = Stage::start(settings, &console, JsonLines::absent(&console)).await?;
        let signed_in = stage.sign_in(&self.plan, None).await;
        stage.pool.close().await;
        signed_in.map(|(session, _)| session).map_err(|failure| RunnerError::NavigationFailed(failure.detail))
    }
}
