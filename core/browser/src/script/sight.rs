//! The page as a model is told of it.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An element, or a run of text with the role `text`.
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
#[serde(default)]
pub struct Sight {
    pub depth: usize,
    pub role: String,
    pub name: String,
    #[ts(as = "Option<String>", optional)]
    pub value: String,
    /// What a control with no name seems to be.
    #[ts(as = "Option<String>", optional)]
    pub hint: String,
    #[ts(as = "Option<Vec<String>>", optional)]
    pub states: Vec<String>,
    #[ts(as = "Option<bool>", optional)]
    pub is_control: bool,
    #[ts(optional = nullable)]
    pub r#ref: Option<u32>,
    /// The refs of the frames around it, from the outermost.
    #[ts(skip)]
    pub within: Vec<u32>,
    /// Of an `iframe`: its place among the held elements.
    #[ts(optional = nullable)]
    pub frame: Option<usize>,
}

impl Sight {
    /// Such as `e12`, or `f3e12` in a frame.
    pub fn written_ref(&self) -> Option<String> {
        let frames: String = self.within.iter().map(|frame| format!("f{frame}")).collect();
        self.r#ref.map(|own| format!("{frames}e{own}"))
    }
}

/// The refs of the frames, and then the element's own.
pub fn parse_ref(written: &str) -> Option<Vec<u32>> {
    let (frames, own) = written.trim().trim_start_matches("ref=").split_once('e')?;
    let mut frames = frames.split('f');
    frames.next().filter(|before| before.is_empty())?;
    frames.chain([own]).map(|number| number.parse().ok()).collect()
}

/// The texts in which a page may hold a secret.
#[derive(Debug, Default, Deserialize, TS)]
pub struct Holdings {
    /// In its fields.
    pub typed: String,
    /// On the screen.
    pub shown: String,
    /// In its address, markup, cookies and storage.
    pub stored: String,
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn a_written_ref_reads_back(within in prop::collection::vec(any::<u32>(), 0..3), own in any::<u32>()) {
            let written = Sight { r#ref: Some(own), within: within.clone(), ..Sight::default() }.written_ref().unwrap();
            prop_assert_eq!(parse_ref(&written), Some([within, vec![own]].concat()));
            prop_assert_eq!(parse_ref(&format!("x{written}")), None);
        }
    }
}
