//! Gives files to a file input, or to the chooser that a click opens.

use super::{find::Found, pointer::Click};
use crate::{
    cdp::commands::{CallMethod, DescribeNode, SetFiles},
    failure::{Class, Failure},
    locate::Target,
    origin::off_limits,
    page::Window,
    script::{Handle, Intent, Look},
    step::{Attempt, Step},
};
use std::{path::PathBuf, time::Duration};
use tokio::time::timeout;

/// Chrome lets a page open a chooser for this long after a click.
const CHOOSER_PATIENCE: Duration = Duration::from_secs(5);
const UNTIL_FILLED: &str = "function () { return new Promise(done => {
  for (const type of ['change', 'cancel']) this.addEventListener(type, () => done(), { once: true });
}) }";

/// The paths must be absolute.
pub enum Upload {
    Files(Vec<PathBuf>),
    Folder(PathBuf),
}

impl Upload {
    fn paths(&self) -> &[PathBuf] {
        match self {
            Self::Files(files) => files,
            Self::Folder(folder) => std::slice::from_ref(folder),
        }
    }

    /// `attributes` are the input's names and values in turn.
    fn misfit(&self, attributes: &[String]) -> Option<&'static str> {
        let has = |name: &str| attributes.iter().step_by(2).any(|it| it == name);
        match (self, has("webkitdirectory")) {
            (Self::Folder(_), false) => Some("it takes files, not a folder"),
            (Self::Files(_), true) => Some("it takes a folder, not files"),
            (Self::Files(files), false) if files.len() > 1 && !has("multiple") => Some("it takes one file only"),
            _ => None,
        }
    }
}

fn unfit(target: &Target, why: &str) -> Failure {
    Class::ElementNotActionable.because(format!("Cannot use {target}: {why}"))
}

impl Window {
    pub async fn upload(&self, target: &Target, upload: &Upload, step: &Step<'_>) -> Result<(), Failure> {
        self.begin_action(step);
        let goal = format!("to upload to {target}");
        let reached = step.retry(&goal, |attempt| self.reach_input(target, upload.paths().len(), attempt, step));
        let (found, input) = reached.await?;
        if !matches!(found.look, Look::Done) {
            let input = match input {
                Some(input) => input,
                None => self.chooser_input(target, step).await?,
            };
            step.unless_hung(&goal, give(&input, upload, target)).await??;
        }
        self.settle(&found.world, true, step).await
    }

    /// There is no input yet where the element had to be clicked.
    async fn reach_input(
        &self,
        target: &Target,
        count: usize,
        attempt: u32,
        step: &Step<'_>,
    ) -> Attempt<(Found, Option<Handle>)> {
        let found = self.find(target, Intent::Upload { count, attempt }, step).await?;
        let input = match found.look {
            Look::Done => None,
            Look::Ready { point: None } => Some(found.world.held(0).await?),
            _ => {
                self.update(|state| state.file_chooser = None);
                self.send_pointer(&found, target, Some(&Click::PLAIN)).await?;
                None
            }
        };
        Ok((found, input))
    }

    async fn chooser_input(&self, target: &Target, step: &Step<'_>) -> Result<Handle, Failure> {
        let patience = step.remaining().clamp(Duration::from_millis(250), CHOOSER_PATIENCE);
        let _ = timeout(patience, self.until(|state| state.file_chooser.is_some())).await;
        let Some((session, chooser)) = self.update(|state| state.file_chooser.take()) else {
            return Err(unfit(target, "it is not a file input, and a click on it opened no file chooser"));
        };
        if let Some(origin) = self.foreign_origin(&chooser.frame_id) {
            return Err(off_limits(&origin));
        }
        let node = chooser.backend_node_id.ok_or_else(|| unfit(target, "its chooser belongs to no file input"))?;
        Ok(Handle::of_node(session, node).await?)
    }
}

async fn give(input: &Handle, upload: &Upload, target: &Target) -> Result<(), Failure> {
    let (session, object_id) = (&input.session, || input.id.clone());
    let attributes = session.send(DescribeNode { object_id: object_id() }).await?.node.attributes;
    if let Some(why) = upload.misfit(&attributes.unwrap_or_default()) {
        return Err(unfit(target, why));
    }
    // Chrome answers before it has listed a folder.
    let filled = matches!(upload, Upload::Folder(_)).then(|| {
        session.send(CallMethod { function_declaration: UNTIL_FILLED, object_id: object_id(), await_promise: true })
    });
    let files = upload.paths().iter().map(|file| file.to_string_lossy().into()).collect();
    let given = session.send(SetFiles { object_id: object_id(), files }).await;
    if let Some(filled) = filled.filter(|_| given.is_ok()) {
        let _ = timeout(CHOOSER_PATIENCE, filled).await;
    }
    Ok(given.map(drop)?)
}
