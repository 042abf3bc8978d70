//! The picture that an `expect` names, and the one that shows a difference from it. Both lie in the test's folder.

use super::definition::Turn;
use crate::secrets::shows_secret;
use kit_browser::{Class, Failure, Step, Unlike};
use std::{
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
    time::Duration,
};
use tokio::{fs, io::AsyncWriteExt};

const LIMIT_MIB: u64 = 32;
const DIFFERENCE: &str = "diff.png";
/// For what follows the comparison, which may have used up the step's time.
const PATIENCE: Duration = Duration::from_secs(5);

/// From the test's folder.
pub fn relative_path(name: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(format!("{}.png", name.strip_suffix(".png").unwrap_or(name)));
    let is_plain = |part: Component| match part {
        Component::Normal(name) => !name.to_string_lossy().starts_with('.'),
        other => other == Component::CurDir,
    };
    if !path.components().all(is_plain) || path.to_string_lossy().ends_with(&format!(".{DIFFERENCE}")) {
        return Err("`image` must name a picture inside the test's folder, such as \"chart.png\"".into());
    }
    Ok(path)
}

fn unusable(path: &Path, why: impl std::fmt::Display) -> Failure {
    Class::InvalidCommand.because(format!("Cannot use the picture {}: {why}", path.display()))
}

async fn inside(folder: &Path, relative: &Path) -> Result<PathBuf, Failure> {
    let mut path = folder.to_owned();
    for part in relative {
        path.push(part);
        if fs::symlink_metadata(&path).await.is_ok_and(|it| it.is_symlink()) {
            return Err(unusable(&path, "it is a link, which could lead out of the test's folder"));
        }
    }
    Ok(path)
}

async fn read(path: &Path) -> Result<Option<Vec<u8>>, Failure> {
    match fs::metadata(path).await {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(it) if !it.is_file() || it.len() > LIMIT_MIB << 20 => {
            Err(unusable(path, format!("it is not a file of at most {LIMIT_MIB} MiB")))
        }
        _ => fs::read(path).await.map(Some).map_err(|error| unusable(path, error)),
    }
}

async fn create(path: &Path, png: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path)).await?;
    let mut file = fs::File::create_new(path).await?;
    file.write_all(png).await?;
    file.flush().await
}

async fn save(path: &Path, png: &[u8], turn: &Turn<'_>) -> Result<(), Failure> {
    if shows_secret(turn.window, turn.host.masking(), &Step::new(PATIENCE)).await? {
        return Err(Class::CheckFailed.because("No picture is saved of a page that shows a secret"));
    }
    create(path, png).await.map_err(|error| unusable(path, error))
}

/// Saves the picture if there is none yet and the run may write. One that exists is never replaced.
pub async fn expect_picture(goal: &str, name: &str, turn: &mut Turn<'_>) -> Result<(), Failure> {
    let Turn { window, target, step, host, .. } = *turn;
    if window.is_for_stranger() {
        return Err(Class::InvalidCommand.because("Pictures are off, since the caller is not trusted"));
    }
    let relative = relative_path(name).map_err(|why| Class::InvalidCommand.because(why))?;
    let path = inside(host.test_folder(), &relative).await?;
    let Some(expected) = read(&path).await? else {
        if !host.observes() {
            return Err(Class::CheckFailed.because(format!("There is no {}. Save it with --update", path.display())));
        }
        save(&path, &window.still_picture(target, step).await?, turn).await?;
        turn.outcome.saved_picture = Some(path);
        return Ok(());
    };
    let difference = path.with_extension(DIFFERENCE);
    let _ = fs::remove_file(&difference).await;
    let Err(Unlike { failure, found }) = window.expect_picture(goal, target, &expected, step).await else {
        return Ok(());
    };
    let Some(found) = found else { return Err(failure) };
    let shown =
        async { save(&difference, &window.illustrate(&expected, &found, &Step::new(PATIENCE)).await?, turn).await };
    let sequel = shown.await.map_or_else(|why| why.detail, |()| format!("See {}", difference.display()));
    Err(failure.class.because(format!("{failure}. {sequel}. To take a new picture, delete {}", path.display())))
}
