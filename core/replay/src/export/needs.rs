//! What the written steps rely on, so that a file declares nothing else.

use super::js;
use std::{cell::RefCell, collections::BTreeSet};

/// One declaration to a paragraph. Each comes before those that it calls.
const HELPERS: &str = include_str!("helpers.ts");

#[derive(Default)]
pub struct Needs(RefCell<BTreeSet<&'static str>>);

impl Needs {
    pub fn name(&self, name: &'static str) -> String {
        self.0.borrow_mut().insert(name);
        name.into()
    }

    pub fn call(&self, helper: &'static str, arguments: &[&str]) -> String {
        format!("{}({})", self.name(helper), js::arguments(arguments))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.borrow().contains(name)
    }

    /// The source of the helpers that were called, and of those that they call.
    pub fn helpers(&self) -> String {
        let mut source = String::new();
        for paragraph in HELPERS.replace('\r', "").split("\n\n") {
            let name = paragraph.split_once("function ").and_then(|(_, rest)| rest.split_once('('));
            if name.is_some_and(|(name, _)| self.has(name) || source.contains(&format!("{name}("))) {
                source += &format!("\n{}\n", paragraph.replacen("export ", "", 1).trim_end());
            }
        }
        source
    }
}
