//! The isolated world of one document.

use super::messages::{Call, Look};
use crate::cdp::{
    CdpError, Session,
    commands::{Argument, CallFunction, DescribeNode, ReleaseObject, ResolveNode},
    events::Remote,
};
use kit_util::json;
use serde_json::Value;
use std::sync::Arc;

/// Bundled by `npm run build`.
pub const SCRIPT: &str = include_str!("../../injected/dist/injected.js");
pub const TIMERS_SCRIPT: &str = include_str!("../../injected/dist/page-timers.js");
pub const LISTENERS_SCRIPT: &str = include_str!("../../injected/dist/page-listeners.js");
pub const SOCKETS_SCRIPT: &str = include_str!("../../injected/dist/page-sockets.js");
pub const HAND_SCRIPT: &str = include_str!("../../injected/dist/hand.js");
pub const TOOLBAR_FUNCTION: &str = concat!("() => {", include_str!("../../injected/dist/toolbar.js"), "}");
/// What `page-timers.ts` calls a timer that was set before its document had any input.
pub const LOAD_TIMER: &str = "runnerKitLoadTimer";
pub const WORLD_NAME: &str = "runner-kit";
pub const FRAME_BINDING: &str = "demandFrame";
pub const SOCKET_BINDING: &str = "reportSocket";
pub const DEED_BINDING: &str = "reportDeed";
pub const LANDING_BINDING: &str = "reportLanding";

#[derive(Clone)]
pub struct World {
    pub session: Session,
    pub id: Arc<str>,
    pub frame: Arc<str>,
}

/// An element as DevTools knows it. The page is told to let go of it on drop.
pub struct Handle {
    pub session: Session,
    pub id: String,
}

impl Handle {
    pub async fn of_node(session: Session, backend_node_id: u64) -> Result<Self, CdpError> {
        let id = session.send(ResolveNode { backend_node_id }).await?.object.object_id;
        Ok(Self { session, id: id.ok_or(CdpError::SessionEnded)? })
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.session.post(ReleaseObject { object_id: self.id.clone() });
    }
}

impl World {
    pub fn new(session: Session, id: &str, frame: &str) -> Self {
        Self { session, id: id.into(), frame: frame.into() }
    }

    /// The call is on its way when this returns, whether or not the answer is awaited.
    pub fn ask(&self, call: &Call) -> impl Future<Output = Result<Look, CdpError>> + use<> {
        let answer = self.invoke("json => answer(json)", json::to_string(call).into());
        async move {
            let text = answer.await?.value.unwrap_or_default();
            serde_json::from_str(text.as_str().unwrap_or_default())
                .map_err(|error| CdpError::Unreadable(error.to_string()))
        }
    }

    /// Calls a function of our own that gives a text. It is out of the page's sight.
    pub async fn call(&self, function: &'static str, argument: Value) -> Result<String, CdpError> {
        self.invoke(function, argument).await.map(Remote::into_text)
    }

    /// One of the elements that the latest look found.
    pub async fn held(&self, index: usize) -> Result<Handle, CdpError> {
        self.object("index => heldElement(index)", index).await
    }

    /// Calls a function of our own, and awaits nothing.
    pub fn tell(&self, function: &'static str) {
        drop(self.invoke(function, Value::Null));
    }

    /// The object that a function of our own gives for an index.
    pub async fn object(&self, function: &'static str, index: usize) -> Result<Handle, CdpError> {
        let object = self.invoke(function, index.into()).await?;
        Ok(Handle { session: self.session.clone(), id: object.object_id.ok_or(CdpError::SessionEnded)? })
    }

    /// The id of the frame that a held `iframe` shows.
    pub async fn held_frame(&self, index: usize) -> Result<Option<String>, CdpError> {
        let handle = self.held(index).await?;
        let described = self.session.send(DescribeNode { object_id: handle.id.clone() });
        Ok(described.await?.node.frame_id)
    }

    fn invoke(
        &self,
        function: &'static str,
        argument: Value,
    ) -> impl Future<Output = Result<Remote, CdpError>> + use<> {
        let reply = self.session.send(CallFunction {
            function_declaration: function,
            unique_context_id: self.id.to_string(),
            arguments: vec![Argument { value: argument }],
            await_promise: true,
        });
        async move {
            let reply = reply.await?;
            match reply.exception_details {
                None => Ok(reply.result),
                Some(thrown) => Err(CdpError::Unreadable(reply.result.description.unwrap_or(thrown.text))),
            }
        }
    }
}
