use super::definition::{AgentRules, Element, Primitive, Traits, Turn, one_or_many};
use kit_browser::{Class, Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use std::{
    env,
    path::{self, Path, PathBuf},
};
use ts_rs::TS;

const ROOTS_VARIABLE: &str = "ST4CK_ALLOWED_FILE_ROOTS";

/// Give a file input files from the working folder.
#[derive(Deserialize, JsonSchema, TS)]
pub struct Upload {
    #[serde(deserialize_with = "one_or_many")]
    files: Vec<PathBuf>,
}

impl Primitive for Upload {
    const NAME: &'static str = "upload";
    const ELEMENT: Element = Element::Required;

    fn words(&self, target: &Target) -> String {
        format!("upload to {target}")
    }

    fn traits(&self) -> Traits {
        Traits { purpose: Some(Purpose::Upload), ..Traits::default() }
    }

    fn vet(&self, rules: &AgentRules) -> Result<(), Failure> {
        let is_refused = |file: &&PathBuf| !resolve(file, rules.test_folder).is_ok_and(|found| is_shareable(&found));
        let Some(file) = self.files.iter().find(is_refused) else { return Ok(()) };
        Err(Class::InvalidCommand
            .because(format!("{} is missing, hidden, or outside the working folder", file.display())))
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let files: Result<Vec<_>, _> = self.files.iter().map(|file| resolve(file, turn.host.test_folder())).collect();
        turn.window.upload(turn.target, &files?, turn.step).await
    }
}

/// The absolute path of a file to upload: from the working directory, else from the test's folder.
fn resolve(file: &Path, test_folder: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: &str| Class::InvalidCommand.because(format!("Cannot upload {}: {why}", file.display()));
    let found = [file.to_owned(), test_folder.join(file)].into_iter().find(|path| path.is_file());
    let found = found.ok_or_else(|| refuse("there is no such file in the working directory or the test's folder"))?;
    // Links are followed for the check, but the page sees the name that was given.
    let real = found.canonicalize().map_err(|error| refuse(&error.to_string()))?;
    if let Some(roots) = env::var_os(ROOTS_VARIABLE).filter(|roots| !roots.is_empty())
        && !env::split_paths(&roots).filter_map(|root| root.canonicalize().ok()).any(|root| real.starts_with(root))
    {
        return Err(refuse(&format!("it is outside {ROOTS_VARIABLE}")));
    }
    Ok(if found.is_symlink() { path::absolute(found).unwrap_or(real) } else { real })
}

/// Hidden files are where keys are kept.
fn is_shareable(file: &Path) -> bool {
    let (Ok(real), Ok(folder)) = (file.canonicalize(), env::current_dir().and_then(|it| it.canonicalize())) else {
        return false;
    };
    real.strip_prefix(folder).is_ok_and(|inside| inside.iter().all(|part| !part.to_string_lossy().starts_with('.')))
}
