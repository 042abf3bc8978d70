//! Both directions of the talk with the parent process, and what a person watching is told.

use crate::masking::Masking;
use kit_browser::{Class, Failure};
use serde::Serialize;
use serde_json::Value;
use std::sync::Arc;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt},
    sync::{Mutex, MutexGuard, mpsc},
};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

const LINE_LIMIT_MIB: u64 = 16;

#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Output {
    /// One line of the protocol.
    Line {
        json: String,
    },
    Progress {
        tone: Tone,
        text: String,
    },
    /// How a test ended, where evidence was asked for.
    Case {
        #[ts(as = "kit_report::Case")]
        case: Value,
    },
    /// Comes once, before the first command is read. A run with no pause never asks.
    WantsInput,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Heading,
    Running,
    Passed,
    Failed,
    /// These two are worth showing even when nobody is watching.
    Warning,
    Problem,
}

struct Input {
    reader: Box<dyn AsyncBufRead + Send + Sync + Unpin>,
    was_asked_for: bool,
}

pub struct Console {
    input: Arc<Mutex<Input>>,
    /// Held while a pause or a question is open.
    parent: Arc<Mutex<()>>,
    output: mpsc::Sender<Output>,
    /// Set once the parent has given up on this test.
    abandoned: CancellationToken,
    pub(crate) interrupt: CancellationToken,
    pub(crate) masking: Masking,
}

impl Console {
    pub fn new(
        input: impl AsyncBufRead + Send + Sync + Unpin + 'static,
        output: mpsc::Sender<Output>,
        interrupt: CancellationToken,
    ) -> Self {
        let input = Arc::new(Mutex::new(Input { reader: Box::new(input), was_asked_for: false }));
        let (parent, masking) = (Arc::default(), Masking::default());
        Self { input, parent, output, abandoned: CancellationToken::new(), interrupt, masking }
    }

    /// The same parent, for one test of a suite.
    pub(crate) fn for_test(&self) -> Self {
        let (input, parent, output) = (self.input.clone(), self.parent.clone(), self.output.clone());
        let (interrupt, masking) = (self.interrupt.clone(), self.masking.clone());
        Self { input, parent, output, abandoned: CancellationToken::new(), interrupt, masking }
    }

    /// Waits until no other pause or question is open.
    pub(crate) async fn engage_parent(&self) -> Result<MutexGuard<'_, ()>, Failure> {
        let turn = self.parent.lock().await;
        if self.abandoned.is_cancelled() {
            Err(Class::Interrupted.because("The run was aborted in another block"))
        } else {
            Ok(turn)
        }
    }

    pub(crate) fn note_if_aborted(&self, failure: &Failure) {
        if failure.class == Class::PauseAborted {
            self.abandoned.cancel();
        }
    }

    pub(crate) async fn send(&self, message: &impl Serialize) {
        self.emit(Output::Line { json: self.masking.json(message) }).await;
    }

    pub(crate) async fn say(&self, tone: Tone, text: String) {
        self.emit(Output::Progress { tone, text: self.masking.text(text) }).await;
    }

    pub(crate) async fn report(&self, case: &kit_report::Case) {
        self.emit(Output::Case { case: self.masking.value(case) }).await;
    }

    /// Work goes on with no listener: a recording can still be saved.
    async fn emit(&self, output: Output) {
        let _ = self.output.send(output).await;
    }

    /// The next line that is not blank, or why it is refused. None at the end of input.
    pub(crate) async fn read_line(&self) -> Option<Result<String, String>> {
        let mut input = self.input.lock().await;
        if !std::mem::replace(&mut input.was_asked_for, true) {
            self.emit(Output::WantsInput).await;
        }
        loop {
            let mut line = input.read_piece().await?;
            if is_cut(&line) {
                while input.read_piece().await.is_some_and(|rest| is_cut(&rest)) {}
                return Some(Err(format!("the line is longer than the limit of {LINE_LIMIT_MIB} MiB")));
            }
            line.drain(..if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
            if !line.trim_ascii().is_empty() {
                return Some(String::from_utf8(line).map_err(|_| "the line is not UTF-8 text".into()));
            }
        }
    }
}

impl Input {
    async fn read_piece(&mut self) -> Option<Vec<u8>> {
        let mut piece = Vec::new();
        let read = (&mut self.reader).take((LINE_LIMIT_MIB << 20) + 1).read_until(b'\n', &mut piece).await;
        read.is_ok_and(|count| count > 0).then_some(piece)
    }
}

fn is_cut(piece: &[u8]) -> bool {
    piece.len() as u64 > LINE_LIMIT_MIB << 20 && !piece.ends_with(b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::io::Cursor;
    use tokio::io::BufReader;

    #[tokio::main(flavor = "current_thread")]
    async fn lines_of(bytes: Vec<u8>, chunk: usize) -> Vec<String> {
        let input = BufReader::with_capacity(chunk, Cursor::new(bytes));
        let console = Console::new(input, mpsc::channel(1).0, CancellationToken::new());
        let mut lines = Vec::new();
        while let Some(line) = console.read_line().await {
            lines.push(line.unwrap().trim().to_owned());
        }
        lines
    }

    proptest! {
        #[test]
        fn lines_survive_any_chunking_and_line_end(
            lines in prop::collection::vec("[a-zé😀{}\"]{1,9}", 0..6),
            separator in "(\r?\n ?){1,3}",
            chunk in 1..9_usize,
        ) {
            prop_assert_eq!(lines_of(format!("\u{feff}{}", lines.join(&separator)).into(), chunk), lines);
        }
    }
}
