use super::definition::{Element, Primitive, Role, Traits, Turn};
use kit_browser::{Area, Class, Failure, ImageType, Shot, Target};
use kit_util::json;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use std::{
    io,
    path::{self, PathBuf},
};
use tokio::fs;
use ts_rs::TS;

/// Save a picture of the page or of one element. Not recorded.
#[derive(Deserialize, JsonSchema, TS)]
#[ts(optional_fields)]
pub struct Screenshot {
    path: PathBuf,
    full_page: Option<bool>,
    r#type: Option<ImageType>,
    quality: Option<u8>,
    clip: Option<Area>,
}

impl Primitive for Screenshot {
    const NAME: &'static str = "screenshot";
    const ELEMENT: Element = Element::Optional;
    const IS_TOOL: bool = false;

    fn words(&self, target: &Target) -> String {
        format!("screenshot of {target}")
    }

    fn traits(&self) -> Traits {
        Traits::of(Role::Looks)
    }

    fn validate(&self, _: bool) -> Result<(), String> {
        // So that no other kind of file is ever overwritten.
        self.implied_format().ok_or("`path` must end in .png, .jpg or .jpeg")?;
        if self.quality.is_some_and(|quality| quality > 100) {
            Err("`quality` is from 0 to 100".into())
        } else {
            Ok(())
        }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<(), Failure> {
        let format = self.r#type.or(self.implied_format()).unwrap_or_default();
        let shot = Shot { full_page: self.full_page == Some(true), format, quality: self.quality, clip: self.clip };
        let image = turn.window.screenshot(turn.action.named_target(), &shot, turn.step).await?;
        let unsaved = |error| Class::InvalidCommand.because(format!("Cannot save {}: {error}", self.path.display()));
        let path = self.save(&image).await.map_err(unsaved)?;
        turn.outcome.value = Some(json!({ "path": path.to_string_lossy() }));
        Ok(())
    }
}

impl Screenshot {
    fn implied_format(&self) -> Option<ImageType> {
        json::decode(json!(self.path.extension()?.to_string_lossy().to_lowercase())).ok()
    }

    async fn save(&self, image: &[u8]) -> io::Result<PathBuf> {
        let path = path::absolute(&self.path)?;
        fs::create_dir_all(path.parent().unwrap_or(&path)).await?;
        fs::write(&path, image).await.map(|()| path)
    }
}
