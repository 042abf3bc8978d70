//! A test's blocks as `test.step`s, in their order and their windows.

use super::{
    actions::{Actions, Source, test_step},
    js,
};
use crate::{library::UsedTest, secrets::Language};
use indexmap::IndexMap;
use kit_testfile::{Block, BlockType, Entry};
use std::collections::BTreeSet;

pub struct Blocks<'a, 'b> {
    pub actions: &'a mut Actions<'b>,
    pub source: Source<'a>,
    pub sign_in: Option<&'a UsedTest>,
    /// Of the first page, where that is an error.
    pub status: Option<u16>,
    pub opened: BTreeSet<u32>,
}

impl Blocks<'_, '_> {
    pub fn write(&mut self, blocks: &[Block]) -> Result<Vec<String>, String> {
        if let [only] = blocks {
            return self.contents(only);
        }
        let numbered: Vec<_> = (1..).zip(blocks).collect();
        let runs_together = |(_, a): &(usize, &Block), (_, b): &(usize, &Block)| {
            a.is_parallel && b.is_parallel && a.always_runs == b.always_runs
        };
        let last_ordinary = blocks.iter().rposition(|block| !block.always_runs).map_or(0, |index| index + 1);
        let (mut body, mut clean_up) = (Vec::new(), Vec::new());
        for group in numbered.chunk_by(runs_together) {
            let statements = self.group(group, last_ordinary)?;
            if group[0].1.always_runs && !body.is_empty() {
                clean_up.extend(statements);
            } else {
                body = guarded(body, &std::mem::take(&mut clean_up));
                body.extend(statements);
            }
        }
        Ok(guarded(body, &clean_up))
    }

    /// Blocks of one window keep their order.
    fn group(&mut self, group: &[(usize, &Block)], last_ordinary: usize) -> Result<Vec<String>, String> {
        let mut lanes = IndexMap::<u32, Vec<String>>::new();
        for (number, block) in group {
            let title = if block.always_runs { format!("Block {number}: clean up") } else { format!("Block {number}") };
            let mut step = test_step(&title, &self.contents(block)?);
            // A failed clean-up must hide neither the first failure nor the next clean-up.
            if !block.is_critical || *number > last_ordinary {
                step = self.actions.needs.call("softly", &[&step]);
            }
            lanes.entry(block.window).or_default().push(format!("await {step};"));
        }
        if lanes.len() == 1 {
            return Ok(lanes.into_values().flatten().collect());
        }
        let lane = |(window, steps): (&u32, &Vec<String>)| test_step(&format!("Window {window}"), steps) + ",";
        let list = js::braces(&lanes.iter().map(lane).collect::<Vec<_>>());
        Ok(vec![format!("await Promise.all([{}]);", &list[1..list.len() - 1])])
    }

    fn contents(&mut self, block: &Block) -> Result<Vec<String>, String> {
        let source = self.source;
        self.actions.window = block.window;
        if block.kind == BlockType::Backend {
            let line = block.entries.first().map_or(1, |(line, _)| *line);
            return Ok(vec![self.actions.gap(source, line, "a backend block", "it needs the hosted service")]);
        }
        let mut statements = if self.opened.insert(block.window) { self.open()? } else { Vec::new() };
        for (line, entry) in &block.entries {
            let (what, why) = match entry {
                Entry::Saved(action) => {
                    statements.extend(self.actions.write(&action.read(), *line, source)?);
                    continue;
                }
                Entry::Component(it) => (format!("the component {:?}", it.component), "it needs the hosted service"),
                Entry::Pause { brief, .. } => (format!("the pause {brief:?}"), "it is left to a person or a model"),
            };
            statements.push(self.actions.gap(source, *line, &what, why));
        }
        Ok(statements)
    }

    fn open(&mut self) -> Result<Vec<String>, String> {
        let mut statements = Vec::new();
        if let Some(sign_in) = self.sign_in {
            let mut steps = vec![self.visit(sign_in.placeholders.base_url.as_str(), None)];
            steps.extend(self.actions.write_used(sign_in, self.source)?);
            statements.push(format!("await {};", test_step("Sign in", &steps)));
        }
        statements.push(self.visit(self.source.reading.placeholders.base_url.as_str(), self.status));
        Ok(statements)
    }

    fn visit(&self, address: &str, status: Option<u16>) -> String {
        let address = self.actions.texts(self.source).text(address, Language::Address);
        let status = status.map(|it| it.to_string()).unwrap_or_default();
        format!("await {};", self.actions.needs.call("visit", &[&self.actions.page(), &address, &status]))
    }
}

fn guarded(body: Vec<String>, clean_up: &[String]) -> Vec<String> {
    if clean_up.is_empty() { body } else { vec![format!("try {} finally {}", js::braces(&body), js::braces(clean_up))] }
}
