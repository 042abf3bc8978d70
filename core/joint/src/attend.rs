//! `--agent`: pauses and questions go to the pilot, and all else to the real parent.

use crate::{
    driver::{Driver, verify},
    pilot::{AgentOptions, Pilot},
};
use kit_common::json;
use kit_replay::{Envelope, Invocation, Output, RunnerError, Tone};
use serde_json::json;
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

/// Whether the replay passed, or the recording was saved and verified.
pub async fn attend(
    mut invocation: Invocation,
    options: AgentOptions,
    parent: mpsc::Sender<Output>,
    interrupt: CancellationToken,
) -> bool {
    let print = async |json: String| drop(parent.send(Output::Line { json }).await);
    let say = async |tone: Tone, text: String| drop(parent.send(Output::Progress { tone, text }).await);
    let pilot = match Pilot::new(options, interrupt.clone()) {
        Ok(pilot) => pilot,
        Err(why) => {
            say(Tone::Problem, why.clone()).await;
            print(json::to_string(&Envelope::RunnerError { error: RunnerError::UsageError(why) })).await;
            return false;
        }
    };
    let browser = invocation.browser().clone();
    invocation.browser().is_guarded = true;
    let driver = Arc::new(Mutex::new(Driver::start(invocation, Some(parent.clone()), &interrupt)));

    let mut saved = None;
    loop {
        let Some(envelope) = driver.lock().await.next_envelope().await else { break };
        let kind = envelope["type"].as_str().unwrap_or_default();
        let reply = match (kind, kind.strip_suffix("_request")) {
            ("agentic_pause", _) => pilot.fly(&envelope, &driver).await,
            (_, Some(question)) => pilot.answer(question, &envelope, &driver).await,
            ("record_complete", _) => {
                saved = Some(envelope);
                continue;
            }
            _ => {
                print(envelope.to_string()).await;
                continue;
            }
        };
        if let Err(reason) = &reply {
            say(Tone::Problem, reason.clone()).await;
        }
        driver.lock().await.send(reply.unwrap_or_else(|reason| json!({ "op": "abort", "reason": reason }))).await;
    }
    let has_succeeded = driver.lock().await.finish().await;

    let Some(mut saved) = saved else { return has_succeeded };
    let is_verified = verify(&mut saved, browser, &interrupt).await;
    match saved["verification_error"].as_str() {
        None => say(Tone::Heading, "Verified: it replays in a fresh browser with no model".into()).await,
        Some(why) => say(Tone::Problem, format!("Not verified: the recording fails when replayed. {why}")).await,
    }
    print(saved.to_string()).await;
    is_verified
}
