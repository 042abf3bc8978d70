use super::definition::{AgentRules, Element, Primitive, Traits, Turn, one_or_many};
use kit_browser::{Class, Failure, Purpose, Target};
use schemars::JsonSchema;
use serde::Deserialize;
use std::{
    env, fs,
    path::{self, Path, PathBuf},
};
use ts_rs::TS;

const ROOTS_VARIABLE: &str = "ST4CK_ALLOWED_FILE_ROOTS";
/// Also ends a circle of links.
const MOST_ENTRIES: usize = 10_000;

/// Give files, or one folder, from the working folder to a file input or to a button that opens a file chooser.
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
        let is_allowed = |found: PathBuf| with_contents(&found).is_ok_and(|all| all.iter().all(|it| is_shareable(it)));
        let is_refused = |file: &&PathBuf| !resolve(file, rules.test_folder).is_ok_and(is_allowed);
        let Some(file) = self.files.iter().find(is_refused) else { return Ok(()) };
        Err(Class::InvalidCommand.because(format!(
            "{} is missing, hidden, or outside the working folder, or holds a file that is",
            file.display()
        )))
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let (files, test_folder) = (self.files.clone(), turn.host.test_folder().to_owned());
        let upload = tokio::task::spawn_blocking(move || gather(&files, &test_folder)).await;
        let upload = upload.map_err(|error| Class::Interrupted.because(error.to_string()))??;
        turn.window.upload(turn.target, &upload, turn.step).await
    }
}

fn gather(files: &[PathBuf], test_folder: &Path) -> Result<kit_browser::Upload, Failure> {
    let found: Vec<_> = files.iter().map(|file| resolve(file, test_folder)).collect::<Result<_, _>>()?;
    match found.iter().find(|path| path.is_dir()) {
        None => Ok(kit_browser::Upload::Files(found)),
        Some(folder) if found.len() == 1 => Ok(kit_browser::Upload::Folder(folder.clone())),
        Some(_) => Err(Class::InvalidCommand.because("Cannot upload a folder with anything else; give it alone")),
    }
}

/// The absolute path of a file or a folder to upload: from the working directory, else from the test's folder.
fn resolve(file: &Path, test_folder: &Path) -> Result<PathBuf, Failure> {
    let refuse = |why: &str| Class::InvalidCommand.because(format!("Cannot upload {}: {why}", file.display()));
    let exists = |path: &PathBuf| path.is_file() || path.is_dir() && !file.as_os_str().is_empty();
    let found = [file.to_owned(), test_folder.join(file)].into_iter().find(exists);
    let found = found.ok_or_else(|| refuse("there is no such file in the working directory or the test's folder"))?;
    // Links are followed for the check, but the page sees the name that was given.
    let real = found.canonicalize().map_err(|error| refuse(&error.to_string()))?;
    if let Some(roots) = env::var_os(ROOTS_VARIABLE).filter(|roots| !roots.is_empty()) {
        let roots: Vec<_> = env::split_paths(&roots).filter_map(|root| root.canonicalize().ok()).collect();
        let is_inside = |path: &PathBuf| roots.iter().any(|root| path.starts_with(root));
        if !is_inside(&real) {
            return Err(refuse(&format!("it is outside {ROOTS_VARIABLE}")));
        }
        let contents = with_contents(&real).map_err(|why| refuse(&why))?;
        if !contents.iter().all(|path| path.canonicalize().is_ok_and(|real| is_inside(&real))) {
            return Err(refuse(&format!("it holds a link that leads outside {ROOTS_VARIABLE}")));
        }
    }
    Ok(if found.is_symlink() { path::absolute(found).unwrap_or(real) } else { real })
}

/// The path and all that is below it, through links too.
fn with_contents(path: &Path) -> Result<Vec<PathBuf>, String> {
    let (mut all, mut next) = (vec![path.to_owned()], 0);
    while let Some(path) = all.get(next) {
        if path.is_dir() {
            for entry in fs::read_dir(path).map_err(|error| error.to_string())?.take(MOST_ENTRIES) {
                all.push(entry.map_err(|error| error.to_string())?.path());
            }
        }
        if all.len() > MOST_ENTRIES {
            return Err(format!("it holds more than {MOST_ENTRIES} files and folders"));
        }
        next += 1;
    }
    Ok(all)
}

/// Hidden files are where keys are kept.
fn is_shareable(file: &Path) -> bool {
    let (Ok(real), Ok(folder)) = (file.canonicalize(), env::current_dir().and_then(|it| it.canonicalize())) else {
        return false;
    };
    real.strip_prefix(folder).is_ok_and(|inside| inside.iter().all(|part| !part.to_string_lossy().starts_with('.')))
}
