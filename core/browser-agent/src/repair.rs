//! A replay that stops at each step that it cannot take, and hands the browser to somebody else's agent.

use async_trait::async_trait;
use kit_browser::{Class, Failure};
use kit_replay::{Answer, Answerer, CheckOptions, Console, EndedBy, Live, Parent, Pause, Question, RunnerError, check};
use kit_report::Case;
use std::sync::Arc;
use tokio::{
    sync::{mpsc, oneshot},
    task::JoinHandle,
};

type Stop = (Pause, Live, oneshot::Sender<()>);

struct Handover(mpsc::Sender<Stop>);

pub struct Repair {
    replay: JoinHandle<Result<Case, RunnerError>>,
    stops: mpsc::Receiver<Stop>,
    resume: Option<oneshot::Sender<()>>,
}

pub enum Progress {
    Stopped(Box<Pause>, Box<Live>),
    Ended(Box<Result<Case, RunnerError>>),
}

impl Repair {
    pub fn start(options: CheckOptions, console: Console) -> Self {
        let (stop, stops) = mpsc::channel(1);
        let replay = tokio::spawn(async move { check(options, &console, Arc::new(Handover(stop))).await });
        Self { replay, stops, resume: None }
    }

    /// Lets the replay go on to its next stop, or to its end.
    pub async fn advance(&mut self) -> Progress {
        self.resume.take().map(|resume| resume.send(()));
        tokio::select! {
            Some((pause, live, resume)) = self.stops.recv() => {
                self.resume = Some(resume);
                Progress::Stopped(pause.into(), live.into())
            }
            ended = &mut self.replay => {
                let checked = ended.unwrap_or_else(|error| Err(RunnerError::BrowserError(error.to_string())));
                Progress::Ended(checked.into())
            }
        }
    }

    /// The file stays as it is. Chrome has ended when this returns.
    pub async fn abandon(self) {
        drop((self.stops, self.resume));
        let _ = self.replay.await;
    }
}

fn unattended() -> Failure {
    Class::PauseAborted.because("nobody was there to take over")
}

#[async_trait]
impl Parent for Handover {
    fn is_model(&self) -> bool {
        true
    }

    async fn take_over(&self, pause: Pause, live: Live) -> Result<EndedBy, Failure> {
        let (resume, resumed) = oneshot::channel();
        if !pause.is_repair || self.0.send((pause, live, resume)).await.is_err() {
            return Err(unattended());
        }
        resumed.await.map(|()| EndedBy::Continue).map_err(|_| unattended())
    }
}

#[async_trait]
impl Answerer for Handover {
    async fn answer(&self, _: Question, _: Option<&str>) -> Result<Answer, Failure> {
        Err(unattended())
    }
}
