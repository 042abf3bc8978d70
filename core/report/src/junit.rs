use crate::{Case, Report, Status};
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

const LONGEST_SUMMARY: usize = 300;

/// The one line and the full text of a failure. CI shows nothing else of it.
fn explanation(case: &Case) -> (String, String) {
    let message = case.message.as_deref().filter(|message| !message.trim().is_empty());
    let (summary, text) = match (message, &case.details) {
        (Some(message), _) => (message.trim_start().lines().next().unwrap_or_default().into(), message.into()),
        (None, Some(details)) => (details.to_string().chars().take(LONGEST_SUMMARY).collect(), format!("{details:#}")),
        (None, None) => ("No message or details were given".into(), String::new()),
    };
    let place = case.location.as_ref().map(|location| format!("\n    at {location}")).unwrap_or_default();
    (summary, text + &place)
}

/// CI takes cases with one class and name for one test, and shows only one of them. So a repeat gets a number.
#[derive(Default)]
struct Names<'a> {
    taken: HashSet<(&'a str, String)>,
    counts: HashMap<(&'a str, &'a str), usize>,
}

impl<'a> Names<'a> {
    fn unique(&mut self, class: &'a str, name: &'a str) -> String {
        let count = self.counts.entry((class, name)).or_default();
        loop {
            *count += 1;
            let candidate = if *count == 1 { name.into() } else { format!("{name} ({count})") };
            if self.taken.insert((class, candidate.clone())) {
                return candidate;
            }
        }
    }
}

fn test_case(case: &Case, class: &str, name: String) -> TestCase {
    let mut status = match case.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if case.status != Status::Pass {
        let (summary, text) = explanation(case);
        status.set_message(summary).set_description(text);
    }
    let mut test = TestCase::new(name, status);
    test.set_classname(class).set_time(Duration::from_millis(case.duration_ms));
    if let Some(details) = &case.details {
        test.set_system_out(format!("{details:#}"));
    }
    test
}

impl Report {
    /// A suite for each group.
    pub fn junit(&self) -> String {
        let (mut suites, mut names) = (IndexMap::new(), Names::default());
        for case in &self.cases {
            let name = case.group.as_deref().unwrap_or(&self.title);
            let class = case.file.as_deref().unwrap_or(name);
            let test = test_case(case, class, names.unique(class, &case.name));
            suites.entry(name).or_insert_with(|| TestSuite::new(name)).add_test_case(test);
        }
        let mut report = quick_junit::Report::new(&self.title);
        report.add_test_suites(suites.into_values());
        // XML forbids these two, and the writer drops only control characters.
        report.to_string().expect("a string takes any XML").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    }
}
