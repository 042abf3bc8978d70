use std::path::Path;

/// What is wrong with a file, and where.
#[derive(Debug, PartialEq)]
pub struct Flaw {
    pub line: usize,
    pub problem: String,
}

impl Flaw {
    pub fn at(line: usize, problem: impl ToString) -> Self {
        Self { line, problem: problem.to_string() }
    }

    pub fn in_file(&self, path: &Path) -> String {
        format!("{}, line {}: {}", path.display(), self.line, self.problem)
    }
}
