//! Finds runners by reading source files. Nothing is executed.

mod directives;
mod module;
mod scan;
mod schemas;
mod types;
mod walk;

pub use types::{Discovery, Search};

use kit_testfile::{Recording, TestFile};
use kit_util::text;
use regex::bytes::Regex;
use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::LazyLock,
    thread,
};
use types::{FoundRunner, Problem, RunnerFile};

const DEFAULT_PATTERNS: [&str; 2] = ["src/**/*.ts", "runners/**/*.ts"];
const RECORDING_PATTERNS: [&str; 2] = ["tests/**/*.md", "runners/**/*.md"];
const MAX_FILE_BYTES: usize = 1 << 20;
/// Of a larger file, this much is searched for a directive that would be missed in silence.
const MAX_SEARCHED_BYTES: u64 = 64 << 20;
/// The parser recurses, at worst once for each byte. Stack that is not touched costs nothing.
const STACK_PER_BYTE: usize = 2048;

/// Blocks while it reads.
pub fn discover(search: &Search) -> Discovery {
    let patterns = search.patterns.clone().unwrap_or_else(|| DEFAULT_PATTERNS.map(String::from).into());
    let mut found = Discovery::default();
    let implied = RECORDING_PATTERNS.map(String::from).into_iter().filter(|_| search.patterns.is_none());
    let globs: Vec<_> = patterns.iter().cloned().chain(implied).collect();
    let (markdown, paths): (Vec<_>, Vec<_>) = walk::matching_files(&search.root, &globs, &mut found.errors)
        .into_iter()
        .partition(|path| path.extension().is_some_and(|it| it == "md"));
    found.patterns = patterns;

    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    for path in paths {
        match read_candidate(&path, search) {
            // A file is known by its real path, as it is to Node.
            Ok(Some((path, source))) if seen.insert(path.clone()) => sources.push((path, source)),
            Ok(_) => {}
            Err(problem) => found.errors.push(Problem::of_file(&path, problem)),
        }
    }

    let stack = (8 << 20) + STACK_PER_BYTE * sources.iter().map(|(_, source)| source.len()).max().unwrap_or(0);
    let scan_all = || sources.iter().for_each(|(path, text)| scan::scan(path, text, search, &mut found));
    let scanned =
        thread::scope(|scope| thread::Builder::new().stack_size(stack).spawn_scoped(scope, scan_all).map(drop));
    found.errors.extend(scanned.err().map(|error| Problem::of_file(&search.root, error)));
    for path in markdown.iter().filter(|_| search.names.is_none()) {
        match read_recording(path) {
            Ok(file) => found.files.extend(file.filter(|file| seen.insert(file.path.clone().into()))),
            Err(problem) => found.errors.push(Problem::of_file(path, problem)),
        }
    }
    found.errors.extend(duplicates(&found.files));
    tracing::debug!(files = found.files.len(), errors = found.errors.len(), "searched for runners");
    found
}

fn read_recording(path: &Path) -> Result<Option<RunnerFile>, String> {
    let Some(recording) = Recording::read(path)? else { return Ok(None) };
    let (name, description) = (recording.name.clone(), recording.instruction.clone());
    let is_private = TestFile::parse(&recording.source).ok().map(|file| file.holds_private_data(path));
    let runner = FoundRunner {
        name,
        export_name: String::new(),
        line: 1,
        description,
        schema_exports: Vec::new(),
        is_private,
        reads_secret: None,
    };
    let path = path.canonicalize().map_err(|error| error.to_string())?.display().to_string();
    Ok(Some(RunnerFile { path, runners: vec![runner], appendix: String::new(), recording: Some(recording) }))
}

/// None for the many files that cannot hold a runner or a near miss.
fn read_candidate(path: &Path, search: &Search) -> Result<Option<(PathBuf, String)>, String> {
    static HINT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i-u)["'`] *use?[ _-]*r[a-z]{3,7} *["'`]"#).expect("a fixed pattern"));
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_SEARCHED_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| format!("cannot be read: {error}"))?;
    let is_hint =
        |hint: regex::bytes::Match| directives::resembles(text::decode(hint.as_bytes()).trim_matches(['"', '\'', '`']));
    let is_candidate = match &search.names {
        Some(names) => {
            let source = text::decode(&bytes);
            ["Schema", "typeof"].iter().any(|word| source.contains(word)) && names.iter().any(|it| source.contains(it))
        }
        None => !search.require_directive || HINT.find_iter(&bytes).any(is_hint),
    };
    if !is_candidate {
        return Ok(None);
    }
    if bytes.len() > MAX_FILE_BYTES {
        return Err(format!("is over the limit of {} MiB for a file with runners", MAX_FILE_BYTES >> 20));
    }
    Ok(Some((path.canonicalize().map_err(|error| error.to_string())?, text::decode(&bytes).into())))
}

fn duplicates(files: &[RunnerFile]) -> Vec<Problem> {
    let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
    let all = || files.iter().flat_map(|file| file.runners.iter().map(move |runner| (file, runner)));
    all().for_each(|(file, runner)| by_name.entry(&runner.name).or_default().push(&file.path));
    all()
        .filter_map(|(file, FoundRunner { name, line, .. })| {
            let [first, second, ..] = by_name[name.as_str()][..] else { return None };
            let other = if first == file.path { second } else { first };
            let message = format!("the runner name \"{name}\" is also used in {other}");
            Some(Problem { file: file.path.clone(), line: Some(*line), message })
        })
        .collect()
}
