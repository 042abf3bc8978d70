use serde::Deserialize;
use ts_rs::TS;

/// A request, without its body.
#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Incoming {
    pub method: String,
    pub url: String,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// The socket's remote address, where the framework tells it.
    pub peer: Option<String>,
}

impl Incoming {
    pub(super) fn header(&self, wanted: &str) -> Option<&str> {
        self.headers.iter().find(|(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }
}
