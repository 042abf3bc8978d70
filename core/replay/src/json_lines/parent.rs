use super::{
    command::{Command, parse, parse_answer},
    input::Input,
};
use crate::{
    live::{Live, Parent},
    protocol::{Answer, Answerer, Console, EndedBy, Envelope, Pause, Question},
};
use async_trait::async_trait;
use kit_browser::{Class, Failure};
use std::sync::Arc;
use tokio::{
    io::{self, AsyncBufRead},
    sync::{Mutex, OnceCell},
};

pub struct JsonLines {
    input: Mutex<Input>,
    has_asked_for_input: OnceCell<()>,
    console: Console,
}

impl JsonLines {
    pub fn new(input: impl AsyncBufRead + Send + Sync + Unpin + 'static, console: Console) -> Self {
        Self { input: Input(Box::new(input)).into(), has_asked_for_input: OnceCell::new(), console }
    }

    /// A parent that has left: a pause or a question fails.
    pub fn absent(console: &Console) -> Arc<Self> {
        Self::new(io::empty(), console.silenced()).into()
    }

    async fn read_line(&self) -> Option<Result<String, String>> {
        self.has_asked_for_input.get_or_init(|| self.console.ask_for_input()).await;
        self.input.lock().await.read_line().await
    }
}

#[async_trait]
impl Parent for JsonLines {
    fn is_model(&self) -> bool {
        false
    }

    async fn take_over(&self, pause: Pause, live: Live) -> Result<EndedBy, Failure> {
        self.console.send(&Envelope::AgenticPause(pause).about(live.file())).await;
        while let Some(line) = self.console.unless_interrupted(async { Ok(self.read_line().await) }).await? {
            let result = match line.and_then(|line| parse(&line)) {
                Ok(Command::Act(action)) => live.perform(*action).await,
                Ok(Command::Continue) => return Ok(EndedBy::Continue),
                Ok(Command::Abort(reason)) => return Err(Class::PauseAborted.because(reason)),
                Err(why) => live.refuse("unknown", Class::InvalidCommand.because(format!("Bad command: {why}"))).await,
            };
            self.console.send(&result).await;
            if let Some(failure) = result.error.filter(|failure| failure.class == Class::PauseAborted) {
                return Err(failure);
            }
        }
        Ok(EndedBy::Eof)
    }
}

#[async_trait]
impl Answerer for JsonLines {
    async fn answer(&self, question: Question, file: Option<&str>) -> Result<Answer, Failure> {
        self.console.send(&Envelope::Question(question.clone()).about(file)).await;
        parse_answer(&question, self.read_line().await.unwrap_or_else(|| Err("the input ended".into())))
    }
}
