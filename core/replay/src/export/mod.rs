//! `export --to playwright`: a test file as a `@playwright/test` file. No browser starts, and no secret is needed.

mod actions;
mod blocks;
mod js;
mod locators;
mod needs;
mod spec;
mod step;
mod texts;

pub use spec::Spec;

use sha2::{Digest, Sha256};
use std::{fs, path::Path};

const MARK: &str = "// Exported by st4ck-runner, which replaces this file only while it is unedited";

/// The checksum outlasts a checkout that changes the line ends.
fn first_line(rest: &str) -> String {
    let checksum: String =
        Sha256::digest(rest.replace('\r', "")).iter().take(4).map(|it| format!("{it:02x}")).collect();
    format!("{MARK} ({checksum}).")
}

fn is_unedited_export(text: &str) -> bool {
    text.split_once('\n').is_some_and(|(first, rest)| first.trim_end() == first_line(rest))
}

fn save(out: &Path, code: &str) -> Result<(), String> {
    let is_ours = || fs::read_to_string(out).is_ok_and(|text| is_unedited_export(&text));
    if out.symlink_metadata().is_ok_and(|found| !found.is_file() || !is_ours()) {
        let out = out.display();
        return Err(format!("{out} exists, and is not an unedited export; remove it, or choose another with --out"));
    }
    let written = out.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(out, code));
    written.map_err(|error| format!("Cannot save to {}: {error}", out.display()))
}

/// Also saves it, if there is an `out`.
pub fn export_to_playwright(test: &Path, out: Option<&Path>) -> Result<Spec, String> {
    let Spec { code, gaps } = spec::write(test)?;
    let code = format!("{}\n{code}", first_line(&code));
    out.map(|out| save(out, &code)).transpose()?;
    Ok(Spec { code, gaps })
}
