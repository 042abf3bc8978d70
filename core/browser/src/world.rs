//! Calls into `injected/`, which runs in an isolated world of each document.

use crate::{
    Choice, Identity, Locator,
    cdp::{CdpError, Session},
    healing::Candidate,
    locator::Part,
};
use chromiumoxide::cdp::{
    browser_protocol::dom::DescribeNodeParams,
    js_protocol::runtime::{CallArgument, CallFunctionOnParams, ReleaseObjectParams, RemoteObject, RemoteObjectId},
};
use kit_common::json;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::sync::Arc;
use ts_rs::TS;

/// Bundled by `npm run build`.
pub const SCRIPT: &str = include_str!("../injected/dist/injected.js");
pub const WORLD_NAME: &str = "runner-kit";
pub const LANDING_BINDING: &str = "reportLanding";

#[derive(Clone, Copy, Debug, Deserialize, Serialize, TS)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Gesture {
    Hover,
    Click,
    Keys,
}

/// What to make ready, or do, once the element is found.
#[derive(Clone, Copy, Serialize, TS)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Intent<'a> {
    Find,
    Point { gesture: Gesture, attempt: u32 },
    Toggle { checked: bool, attempt: u32 },
    Focus,
    Fill,
    Select { choices: &'a [Choice] },
    Upload { count: usize },
    Outline,
    Identify { is_acted_on: bool },
}

#[derive(Serialize, TS)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum Call<'a> {
    Look {
        path: &'a [Part],
        intent: Intent<'a>,
    },
    /// Where each of these routes leads.
    Survey {
        scope: &'a [Part],
        routes: &'a [Locator],
        is_acted_on: bool,
    },
    /// A look at one of the latest survey's candidates, for as long as `path` matches nothing.
    Adopt {
        path: &'a [Part],
        index: usize,
        intent: Intent<'a>,
    },
    PassThrough {
        point: Point,
    },
    SetPicked {
        value: &'a str,
    },
    ConfirmToggle {
        path: &'a [Part],
        checked: bool,
    },
    Shield {
        gesture: Gesture,
    },
    Lower,
    /// Answered with `Field` by the document that keys would go to.
    Focused,
    Settle {
        always_frame: bool,
        next: Option<&'a [Part]>,
    },
}

#[derive(Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    Text,
    Password,
    Number,
    Picked,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum Look {
    /// The search goes on in a frame, without the first `used` parts.
    Frame {
        used: usize,
        visible: bool,
    },
    Missing {
        part: usize,
    },
    Ambiguous {
        part: usize,
        count: usize,
        first: Vec<String>,
    },
    NoOption {
        wanted: String,
        present: Vec<String>,
    },
    Blocked {
        reason: String,
    },
    Unfit {
        reason: String,
    },
    Invalid {
        reason: String,
    },
    Moving {
        element: String,
    },
    Replaced,
    Closing,
    Found {
        element: String,
        visible: bool,
    },
    Field {
        kind: FieldKind,
        origin: String,
    },
    Outline {
        nodes: Vec<OutlineNode>,
    },
    Ready {
        #[ts(optional)]
        point: Option<Point>,
    },
    Identified {
        target: Box<Identity>,
        fallbacks: Vec<Locator>,
    },
    Surveyed {
        candidates: Vec<Candidate>,
        /// For each route, positions among the candidates.
        matches: Vec<Vec<usize>>,
    },
    Done,
}

#[derive(Debug, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum OutlineNode {
    Text { depth: usize, text: String },
    Frame { depth: usize, index: usize },
    Element { depth: usize, role: String, name: String, states: Vec<String>, properties: Vec<(String, String)> },
}

/// Where the first event of an input arrived.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "landed", rename_all = "snake_case")]
pub enum Landing {
    OnTarget,
    Elsewhere { on: String },
}

#[derive(Clone)]
pub struct World {
    pub session: Session,
    pub id: Arc<str>,
    pub frame: Arc<str>,
}

/// An element as DevTools knows it. The page is told to let go of it on drop.
pub struct Handle {
    session: Session,
    pub id: RemoteObjectId,
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.session.post(ReleaseObjectParams::new(self.id.clone()));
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

    /// One of the elements that the latest look found.
    pub async fn held(&self, index: usize) -> Result<Handle, CdpError> {
        let object = self.invoke("index => heldElement(index)", index.into()).await?;
        Ok(Handle { session: self.session.clone(), id: object.object_id.ok_or(CdpError::SessionEnded)? })
    }

    /// The id of the frame that a held `iframe` shows.
    pub async fn held_frame(&self, index: usize) -> Result<Option<String>, CdpError> {
        let handle = self.held(index).await?;
        let described =
            self.session.send(DescribeNodeParams { object_id: Some(handle.id.clone()), ..Default::default() });
        Ok(described.await?.node.frame_id.map(String::from))
    }

    fn invoke(&self, function: &str, argument: Value) -> impl Future<Output = Result<RemoteObject, CdpError>> + use<> {
        let reply = self.session.send(CallFunctionOnParams {
            unique_context_id: Some(self.id.to_string()),
            arguments: Some(vec![CallArgument { value: Some(argument), ..CallArgument::default() }]),
            await_promise: Some(true),
            ..CallFunctionOnParams::new(function)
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

#[test]
fn the_injected_script_has_current_types() {
    let declarations = kit_common::typescript::Declarations::default().with::<Call>().with::<Look>().with::<Landing>();
    declarations.assert_committed("core/browser/injected/generated.d.ts");
}
