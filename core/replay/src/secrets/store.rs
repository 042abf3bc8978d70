//! Secret values: where they are read from and saved to.

use super::masking::Masking;
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use kit_browser::{Credentials, take_credentials};
use kit_util::{files, json, text};
use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs, io, mem,
    path::{Path, PathBuf},
};
use url::Url;

const FILE_LIMIT_MIB: u64 = 16;
const VARIABLE_PREFIX: &str = "ST4CK_SECRET_";

#[derive(Clone, Default)]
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
    masking: Masking,
}

fn file_beside(test: &Path) -> PathBuf {
    let mut name = test.file_stem().unwrap_or_default().to_owned();
    name.push(".json");
    test.with_file_name(".st4ck").join("secrets").join(name)
}

/// An empty variable counts as unset, since that is what CI systems pass for one that they lack.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|text| !text.is_empty())
}

/// Each name with its value.
pub fn in_environment() -> BTreeMap<String, String> {
    let secrets = env::vars_os().filter_map(|(name, value)| {
        Some((name.to_str()?.strip_prefix(VARIABLE_PREFIX)?.to_owned(), value.into_string().ok()?))
    });
    secrets.filter(|(_, value)| !value.is_empty()).collect()
}

impl Secrets {
    /// From here on all that the environment holds is masked, used or not.
    pub fn new(masking: &Masking) -> Self {
        in_environment().values().for_each(|value| masking.add(value));
        Self::for_stranger(masking)
    }

    /// Masks only what is used. A stranger's page could otherwise try guesses, and see which come back masked.
    pub fn for_stranger(masking: &Masking) -> Self {
        Self { masking: masking.clone(), ..Self::default() }
    }

    /// Those of another test in the same run.
    #[must_use]
    pub fn of_other(&self, test: &Path) -> Self {
        Self::for_stranger(&self.masking).with_file_of(test)
    }

    /// Adds the secrets file of a test.
    #[must_use]
    pub fn with_file_of(self, test: &Path) -> Self {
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
        let file_problem = Some(format!("{} {problem}", path.display()));
        let stored: BTreeMap<String, String> = read.unwrap_or_default();
        stored.values().for_each(|value| self.masking.add(value));
        Self { stored, file_problem, ..self }
    }

    /// Masks the password of an address, and the header that carries it.
    pub fn mask_credentials(&self, address: &Url) {
        if let Some(Credentials { user, password }) = take_credentials(&mut address.clone()) {
            self.masking.add(&password);
            self.masking.add(BASE64_STANDARD_NO_PAD.encode(format!("{user}:{password}")).as_str());
        }
    }

    pub fn value_of(&mut self, name: &str) -> Option<String> {
        if let Some((_, value)) = self.captured.iter().find(|(known, _)| known == name) {
            return Some(value.clone());
        }
        let value = variable(&format!("{VARIABLE_PREFIX}{name}")).or_else(|| self.stored.get(name).cloned());
        match &value {
            Some(value) if self.used.insert(name.into()) => self.masking.add(value),
            Some(_) => {}
            None => drop(self.missing.insert(name.into())),
        }
        value
    }

    /// The names that have a value.
    pub fn offer(&mut self) -> Vec<String> {
        let names = || self.stored.keys().cloned().chain(in_environment().into_keys()).collect::<BTreeSet<_>>();
        self.offered.get_or_insert_with(|| names().into_iter().collect()).clone()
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
        self.masking.add(value);
        name
    }

    /// Names the passwords after another test. Gives each old name with its new one.
    pub fn rename(&mut self, test_name: &str) -> Vec<(String, String)> {
        mem::take(&mut self.captured).into_iter().map(|(old, value)| (old, self.keep(test_name, &value))).collect()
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
