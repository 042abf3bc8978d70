use crate::{Case, Report, Status};
use indexmap::IndexMap;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

fn test_case(case: &Case, suite: &str) -> TestCase {
    let mut status = match case.status {
        Status::Pass => TestCaseStatus::success(),
        Status::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    if let Some(message) = &case.message {
        status.set_message(message.lines().next().unwrap_or_default()).set_description(message);
    }
    let mut test = TestCase::new(&case.name, status);
    test.set_classname(suite).set_time(Duration::from_millis(case.duration_ms));
    if let Some(details) = &case.details {
        test.set_system_out(format!("{details:#}"));
    }
    test
}

impl Report {
    /// A suite for each group.
    pub fn junit(&self) -> String {
        let mut suites = IndexMap::new();
        for case in &self.cases {
            let name = case.group.as_deref().unwrap_or(&self.title);
            suites.entry(name).or_insert_with(|| TestSuite::new(name)).add_test_case(test_case(case, name));
        }
        let mut report = quick_junit::Report::new(&self.title);
        report.add_test_suites(suites.into_values());
        // XML forbids these two, and the writer drops only control characters.
        report.to_string().expect("a string takes any XML").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    }
}
