//! The way out: lines for the parent, and what a person watching is told. All of it is masked here.

use super::error::interrupted;
use crate::secrets::Masking;
use kit_browser::{Class, Failure};
use kit_report::Case;
use serde::Serialize;
use std::sync::Arc;
use tokio::sync::{Mutex, MutexGuard, mpsc};
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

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
        case: Box<Case>,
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

#[derive(Clone)]
pub struct Console {
    /// None where nobody listens.
    output: Option<mpsc::Sender<Output>>,
    /// Held while a pause or a question is open.
    parent: Arc<Mutex<()>>,
    /// Set once the parent has given up on this test.
    abandoned: CancellationToken,
    pub interrupt: CancellationToken,
    pub masking: Masking,
}

impl Console {
    pub fn new(output: Option<mpsc::Sender<Output>>, interrupt: CancellationToken) -> Self {
        Self {
            output,
            parent: Arc::default(),
            abandoned: CancellationToken::new(),
            interrupt,
            masking: Masking::default(),
        }
    }

    /// The same parent, for one test of a suite.
    pub(crate) fn for_test(&self) -> Self {
        Self { abandoned: CancellationToken::new(), ..self.clone() }
    }

    /// The same secrets and signal, with no listener.
    pub(crate) fn silenced(&self) -> Self {
        Self { masking: self.masking.clone(), ..Self::new(None, self.interrupt.clone()) }
    }

    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        self.interrupt.run_until_cancelled(work).await.ok_or_else(interrupted)?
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

    pub async fn send(&self, message: &impl Serialize) {
        self.emit(Output::Line { json: self.masking.json(message) }).await;
    }

    pub async fn say(&self, tone: Tone, text: String) {
        self.emit(Output::Progress { tone, text: self.masking.text(text) }).await;
    }

    pub(crate) async fn report(&self, case: &Case) {
        self.emit(Output::Case { case: self.masking.typed(case).into() }).await;
    }

    pub(crate) async fn ask_for_input(&self) {
        self.emit(Output::WantsInput).await;
    }

    /// Work goes on when the listener has left: a recording can still be saved.
    async fn emit(&self, output: Output) {
        if let Some(listener) = &self.output {
            let _ = listener.send(output).await;
        }
    }
}
