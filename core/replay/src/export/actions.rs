//! Lists of actions as statements: checking each, branches, used files, and what lasts from one step to the next.

use super::{
    js,
    needs::Needs,
    step::Step,
    texts::{Texts, form_of},
};
use crate::{
    library::UsedTest,
    primitives::{CATALOG, Reading, Role},
    verdict::StepEvidence,
};
use kit_testfile::{Flaw, INLINE_SECRETS, SavedAction, TestFile, placeholder};
use kit_util::json;
use serde_json::{Value, json};
use std::{collections::BTreeSet, mem, path::Path};

pub const DEFAULT_TIMEOUT_MS: u64 = 30_000;
const CONDITION_TIMEOUT_MS: u64 = 3000;
/// Files that use each other many times over would otherwise fill the memory.
const MOST_STEPS: usize = 100_000;

/// The file that an action is in.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub path: &'a Path,
    pub reading: Reading<'a>,
}

/// What the steps turned out to need.
#[derive(Default)]
pub struct Findings {
    pub has_tabs: bool,
    /// Their patterns.
    pub mocks: Vec<String>,
    pub loads_pages: bool,
    /// Whether a click or a key has no evidence of what it loads.
    pub has_unknown_input: bool,
    /// The windows in which one is expected.
    pub downloads: BTreeSet<u32>,
    /// That of each step.
    pub timeouts_ms: Vec<u64>,
    pub gaps: Vec<String>,
}

pub struct Actions<'a> {
    pub needs: &'a Needs,
    pub origin: Option<&'a str>,
    /// What a first pass found of the whole test.
    pub has_tab_steps: bool,
    pub loads_pages: bool,
    pub usual_timeout_ms: u64,
    pub window: u32,
    /// Statements to come before their window's next step that is not a wait.
    pub pending: BTreeSet<(u32, String)>,
    pub found: Findings,
}

/// The first window has the plain name.
pub fn variable(name: &str, window: u32) -> String {
    if window == 1 { name.into() } else { format!("{name}{window}") }
}

/// No copy is made of a password that a file spells out.
pub fn refuse_inline_secrets(file: &TestFile, path: &Path) -> Result<(), String> {
    let spells_password = |(url, _): &&(String, usize)| {
        !placeholder::has_secret(url) && url::Url::parse(url).is_ok_and(|it| it.password().is_some())
    };
    let Some((_, line)) = file.header.get(INLINE_SECRETS).or(file.header.get("base_url").filter(spells_password))
    else {
        return Ok(());
    };
    let advice = "the test spells out a password, which an export would copy. Put {{secret.NAME}} in its place, and \
        remove any `inline_secrets` line";
    Err(Flaw::at(*line, advice).in_file(path))
}

/// As a replay would check it, but for its secrets, whose values are not needed, and its arms.
fn check(action: &SavedAction, source: Source) -> Result<Role, String> {
    let mut alone = action.clone();
    json::edit_strings(&mut alone.args, &mut |text| {
        *text =
            placeholder::replace(text, |it, _| matches!(it, placeholder::Placeholder::Secret(_)).then(|| "1".into()));
    });
    if let Some(args) = alone.args.as_object_mut().filter(|_| action.primitive == "branch") {
        args.retain(|key, _| key != "then" && key != "else");
    }
    CATALOG.prepare(alone, &source.reading).map(|it| it.traits.role).map_err(|failure| failure.detail)
}

fn timeout_of(action: &SavedAction) -> Option<u64> {
    let own = action.opts.as_ref().and_then(|opts| opts.timeout_ms).map(u64::from);
    own.or(action.args["timeout_ms"].as_u64())
}

impl Actions<'_> {
    pub fn page(&self) -> String {
        variable("page", self.window)
    }

    pub fn texts<'a>(&'a self, source: Source<'a>) -> Texts<'a> {
        Texts { needs: self.needs, base_url: &source.reading.placeholders.base_url, origin: self.origin }
    }

    /// A statement that fails in a step's place.
    pub fn gap(&mut self, source: Source, line: usize, what: &str, why: &str) -> String {
        let name = Path::new(source.path.file_name().unwrap_or_default());
        let gap = Flaw::at(line, format!("{what}: {why}")).in_file(name);
        let statement = self.needs.call("notExported", &[&js::string(&gap)]) + ";";
        if !self.found.gaps.contains(&gap) {
            self.found.gaps.push(gap);
        }
        statement
    }

    /// The error is for a file that a replay would refuse too.
    pub fn write(&mut self, action: &SavedAction, line: usize, source: Source) -> Result<Vec<String>, String> {
        let flaw = |why: String| Flaw::at(line, why).in_file(source.path);
        let mut statements: Vec<_> = action.description.iter().map(|it| js::comment(it)).collect();
        if self.found.timeouts_ms.len() > MOST_STEPS {
            return Err(flaw(format!("an export may hold {MOST_STEPS} steps")));
        } else if action.primitive == "use" {
            let file = action.args["file"].as_str().ok_or_else(|| flaw("`use` needs a `file`".into()))?;
            let used = source.reading.library.open(file, source.reading.placeholders, None).map_err(flaw)?;
            statements.push(format!("await {};", test_step(&format!("Use {file}"), &self.write_used(&used, source)?)));
            return Ok(statements);
        }
        let role = check(action, source).map_err(flaw)?;
        if action.primitive == "branch" {
            statements.push(self.branch(action, line, source)?);
            return Ok(statements);
        }
        if role == Role::Acts || action.args["dialog"]["accept"] == true {
            let due = self.pending.extract_if(.., |(window, _)| *window == self.window);
            statements.extend(due.map(|(_, statement)| statement));
        }
        statements.extend(self.accept_dialogs(&action.args["dialog"], source));
        let evidence = source.reading.casebook.evidence_for(action).map_err(flaw)?.unwrap_or_default();
        let written = self.step(action, &evidence, false, source);
        statements.push(written.unwrap_or_else(|why| self.gap(source, line, &CATALOG.title(action), &why)));
        self.note(action, &evidence);
        Ok(statements)
    }

    pub fn write_used(&mut self, used: &UsedTest, user: Source) -> Result<Vec<String>, String> {
        refuse_inline_secrets(&TestFile::read(&used.path)?, &used.path)?;
        let (source, mut statements) = (Source { path: &used.path, reading: user.reading.within(used) }, Vec::new());
        for (line, action) in &used.actions {
            statements.extend(self.write(&action.read(), *line, source)?);
        }
        Ok(statements)
    }

    fn step(
        &self,
        action: &SavedAction,
        evidence: &StepEvidence,
        is_condition: bool,
        source: Source,
    ) -> Result<String, String> {
        let (page, downloads) = (&self.page(), &variable("downloads", self.window));
        // To Playwright, 0 is no limit.
        let timeout_ms = timeout_of(action).unwrap_or(DEFAULT_TIMEOUT_MS).max(1);
        let timeout_ms = (is_condition || timeout_ms != self.usual_timeout_ms).then_some(timeout_ms);
        let (op, args, texts, file) = (&*action.primitive, &action.args, self.texts(source), source.path);
        let checks_writes = args["effects"] != false;
        let follows_tab = may_open_tab(op) && (self.has_tab_steps || loads_page(evidence).unwrap_or(self.loads_pages));
        let step = Step {
            op,
            args,
            evidence,
            timeout_ms,
            is_condition,
            checks_writes,
            mocks: &self.found.mocks,
            follows_tab,
            texts,
            page,
            downloads,
            file,
        };
        let allowed = action.secret_origin.clone().unwrap_or_else(|| source.reading.placeholders.base_origin());
        let is_bound = allowed.starts_with("http") && placeholder::has_secret(&args.to_string());
        let origin_check = is_bound.then(|| step.origin_check(&allowed)).transpose()?;
        if is_condition {
            let wait = step.wait()?;
            return Ok(origin_check.map_or(wait.clone(), |check| format!("{check}.then({})", js::thunk(&wait))));
        }
        let checks = step.surroundings().into_iter().chain(origin_check.map(|check| format!("await {check};")));
        Ok(checks.chain([step.statements()?]).collect::<Vec<_>>().join("\n"))
    }

    fn note(&mut self, action: &SavedAction, evidence: &StepEvidence) {
        let op = action.primitive.as_str();
        self.found.has_tabs |= op == "tab";
        self.found.mocks.extend((op == "mock").then(|| form_of(&action.args["url"]).1.into()));
        self.found.loads_pages |= may_open_tab(op) && loads_page(evidence) == Some(true);
        self.found.has_unknown_input |= may_open_tab(op) && loads_page(evidence).is_none();
        self.found.timeouts_ms.push(timeout_of(action).unwrap_or(DEFAULT_TIMEOUT_MS).max(1));
        if op == "expect" && action.args["download"].is_object() {
            self.found.downloads.insert(self.window);
            self.pending.insert((self.window, format!("{}.dropChecked();", variable("downloads", self.window))));
        }
    }

    fn accept_dialogs(&mut self, dialog: &Value, source: Source) -> Option<String> {
        (dialog["accept"] == true).then(|| {
            let (page, text) = (self.page(), self.texts(source).given(&dialog["text"]).unwrap_or_default());
            self.pending.insert((self.window, format!("{page}.context().removeAllListeners(\"dialog\");")));
            format!("{page}.context().on(\"dialog\", (dialog) => dialog.accept({text}));")
        })
    }

    fn branch(&mut self, action: &SavedAction, line: usize, source: Source) -> Result<String, String> {
        let mut condition = SavedAction::new("wait_until".into(), action.args["condition"].clone());
        condition.secret_origin.clone_from(&action.secret_origin);
        if condition.args["timeout_ms"].is_null() {
            condition.args["timeout_ms"] = json!(timeout_of(action).unwrap_or(CONDITION_TIMEOUT_MS));
        }
        let (before, mut after, mut arms) = (self.pending.clone(), BTreeSet::new(), Vec::new());
        for arm in ["then", "else"] {
            let actions: Option<Vec<SavedAction>> = json::decode(&action.args[arm])
                .map_err(|why| Flaw::at(line, format!("`{arm}`: {why}")).in_file(source.path))?;
            let written = actions.into_iter().flatten().map(|inner| {
                let secret_origin = inner.secret_origin.clone().or_else(|| action.secret_origin.clone());
                self.write(&SavedAction { secret_origin, ..inner }, line, source)
            });
            arms.push(written.collect::<Result<Vec<_>, _>>()?.concat());
            after.extend(mem::replace(&mut self.pending, before.clone()));
        }
        self.pending = after;
        let otherwise = if arms[1].is_empty() { String::new() } else { format!(" else {}", js::braces(&arms[1])) };
        Ok(match self.step(&condition, &StepEvidence::default(), true, source) {
            Ok(wait) => {
                let test = self.needs.call("holds", &[&js::thunk(&wait)]);
                format!("if (await {test}) {}{otherwise}", js::braces(&arms[0]))
            }
            Err(why) => self.gap(source, line, "a branch", &why),
        })
    }
}

fn may_open_tab(op: &str) -> bool {
    matches!(op, "click" | "press")
}

/// Evidence does not say in which tab.
fn loads_page(evidence: &StepEvidence) -> Option<bool> {
    evidence.effects.as_ref().map(|effects| effects.iter().any(|effect| effect.page))
}

pub fn test_step(title: &str, statements: &[String]) -> String {
    format!("test.step({}, async () => {})", js::string(title), js::braces(statements))
}
