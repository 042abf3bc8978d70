//! What a model object says of itself.

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Package {
    pub specification_version: String,
    /// Such as `azure.responses`.
    pub provider: String,
    model_id: String,
}

impl Package {
    pub fn is_any_of(&self, vendors: &[&str]) -> bool {
        vendors.iter().any(|vendor| self.provider.contains(vendor))
    }

    /// Reasoning is signed for one model, so only that one gets it back.
    pub fn label(&self) -> String {
        format!("{}/{}", self.provider, self.model_id)
    }
}
