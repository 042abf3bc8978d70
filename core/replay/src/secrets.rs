//! Secret values: where they are read from and saved to.

use crate::options::variable;
use kit_common::{files, json, mask::Mask, text};
use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs, io, mem,
    path::{Path, PathBuf},
};

const FILE_LIMIT_MIB: u64 = 16;
const VARIABLE_PREFIX: &str = "ST4CK_SECRET_";

#[derive(Default)]
pub struct Secrets {
    /// The values in the secrets file.
    stored: BTreeMap<String, String>,
    file_problem: Option<String>,
    /// Passwords that a recording has seen, in order.
    captured: Vec<(String, String)>,
    /// Names that came from the environment or the file.
    used: BTreeSet<String>,
    missing: BTreeSet<String>,
    offered: Option<Vec<String>>,
    pub mask: Mask,
}

fn file_beside(test: &Path) -> PathBuf {
    let mut name = test.file_stem().unwrap_or_default().to_owned();
    name.push(".json");
    test.with_file_name(".st4ck").join("secrets").join(name)
}

impl Secrets {
    pub fn of_test(test: &Path) -> Self {
        let path = file_beside(test);
        let read = text::read_file(&path, FILE_LIMIT_MIB).map_err(|error| error.to_string()).and_then(|text| {
            // The parser's own message may quote a value.
            json::parse(&text).map_err(|error| format!("is not a JSON object of strings (line {})", error.line))
        });
        let problem = match &read {
            Ok(_) => "does not have it",
            Err(_) if !path.exists() => "does not exist",
            Err(problem) => problem,
        };
        Self {
            file_problem: Some(format!("{} {problem}", path.display())),
            stored: read.unwrap_or_default(),
            ..Self::default()
        }
    }

    pub fn value_of(&mut self, name: &str) -> Option<String> {
        if let Some((_, value)) = self.captured.iter().find(|(known, _)| known == name) {
            return Some(value.clone());
        }
        let value = variable(&format!("{VARIABLE_PREFIX}{name}")).or_else(|| self.stored.get(name).cloned());
        match &value {
            Some(value) if self.used.insert(name.into()) => self.mask.add(value),
            Some(_) => {}
            None => drop(self.missing.insert(name.into())),
        }
        value
    }

    /// The names that have a value. From here on the values are masked, used or not.
    pub fn offer(&mut self) -> Vec<String> {
        if let Some(names) = &self.offered {
            return names.clone();
        }
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned(), value.into_string().ok()?))
        });
        let all: BTreeMap<_, _> =
            self.stored.clone().into_iter().chain(variables.filter(|(_, it)| !it.is_empty())).collect();
        all.values().for_each(|value| self.mask.add(value));
        self.offered.insert(all.into_keys().collect()).clone()
    }

    /// Fails for the names that had no value since the last call.
    pub fn ensure_found(&mut self) -> Result<(), String> {
        let variables: Vec<_> =
            mem::take(&mut self.missing).iter().map(|name| format!("{VARIABLE_PREFIX}{name}")).collect();
        let file = self.file_problem.as_ref().map(|problem| format!(", and {problem}")).unwrap_or_default();
        if variables.is_empty() {
            Ok(())
        } else {
            Err(format!("A secret has no value: {} is not set{file}", variables.join(", ")))
        }
    }

    /// Names a password after its test. One typed twice, as when confirming it, keeps one name.
    pub fn keep(&mut self, test_name: &str, value: &str) -> String {
        if let Some(name) = self.name_of(value) {
            return name.into();
        }
        let words = test_name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let prefix: String = words.map(|word| word.to_ascii_uppercase() + "_").collect();
        let mut names = (self.captured.len() + 1..).map(|number| format!("{prefix}PASSWORD_{number}"));
        let is_free = |name: &String| !self.used.contains(name) && self.captured.iter().all(|(known, _)| known != name);
        let name = names.find(is_free).unwrap_or_default();
        self.captured.push((name.clone(), value.into()));
        self.mask.add(value);
        name
    }

    pub fn captured(&self) -> Vec<String> {
        self.captured.iter().map(|(_, value)| value.clone()).collect()
    }

    fn name_of(&self, value: &str) -> Option<&str> {
        self.captured.iter().find(|(_, known)| known == value).map(|(name, _)| name.as_str())
    }

    pub fn names(&self) -> Vec<String> {
        self.captured.iter().map(|(name, _)| name).chain(&self.used).cloned().collect()
    }

    /// Writes the captured passwords for the owner's eyes only, where git will not pick them up.
    pub fn save_beside(&self, test: &Path) -> io::Result<()> {
        let path = file_beside(test);
        let Some(folder) = path.parent().filter(|_| !self.captured.is_empty()) else { return Ok(()) };
        files::create_ignored_folder(folder)?;
        // One left by an earlier test of this name may be readable by others.
        let _ = fs::remove_file(&path);
        let values: BTreeMap<_, _> = self.captured.iter().cloned().collect();
        files::replace(&path, (serde_json::to_string_pretty(&values)? + "\n").as_bytes())
    }
}
