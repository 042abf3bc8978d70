use kit_browser::{Class, Failure};
use std::{
    env,
    path::{self, Path, PathBuf},
};

const ROOTS_VARIABLE: &str = "ST4CK_ALLOWED_FILE_ROOTS";

/// The absolute path of a file to upload: from the working directory, else from the test's folder.
pub fn resolve(file: &Path, test_folder: &Path) -> Result<PathBuf, Failure> {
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
