use crate::{
    cdp::commands::{CaptureScreenshot, Clip, GetBoxModel, GetLayoutMetrics, ScrollIntoView},
    failure::{Class, Failure},
    locate::Target,
    page::Window,
    script::{Intent, Look, World},
    step::{Attempt, Obstacle, Step},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "lowercase")]
pub enum ImageType {
    #[default]
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, TS)]
pub struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Default)]
pub struct Shot {
    pub full_page: bool,
    pub format: ImageType,
    pub quality: Option<u8>,
    pub clip: Option<Area>,
}

/// The box of the element that a document holds, in its process's viewport.
async fn held_area(world: &World, is_frame: bool) -> Attempt<Area> {
    let element = world.held(0).await?;
    let object_id = element.id.clone();
    if !is_frame {
        world.session.send(ScrollIntoView { object_id: object_id.clone() }).await?;
    }
    let model = world.session.send(GetBoxModel { object_id }).await?.model;
    let corners = if is_frame { model.content } else { model.border };
    let span = |axis: usize| {
        let values = corners.iter().skip(axis).step_by(2);
        values.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(*value), most.max(*value)))
    };
    let ((left, right), (top, bottom)) = (span(0), span(1));
    Ok(Area { x: left, y: top, width: right - left, height: bottom - top })
}

impl Window {
    async fn area_of(&self, target: &Target, step: &Step<'_>) -> Attempt<Area> {
        let found = self.find(target, Intent::Find, step).await?;
        if let Look::Found { element, visible: false } = &found.look {
            return Err(Obstacle::Blocked(format!("{element} is hidden")).into());
        }
        let (mut area, mut session) = (held_area(&found.world, false).await?, &found.world.session);
        for parent in found.parents.iter().rev() {
            if !parent.session.is(session) {
                let frame = held_area(parent, true).await?;
                (area.x, area.y, session) = (area.x + frame.x, area.y + frame.y, &parent.session);
            }
        }
        Ok(area)
    }

    pub async fn screenshot(&self, target: Option<&Target>, shot: &Shot, step: &Step<'_>) -> Result<Vec<u8>, Failure> {
        let taken = step.retry("for a screenshot", |_| async move {
            let session = self.with_tab(|tab| tab.session.clone())?;
            let area = if let Some(target) = target { Some(self.area_of(target, step).await?) } else { shot.clip };
            let metrics = session.send(GetLayoutMetrics {}).await?;
            let (view, page) = (metrics.css_visual_viewport, metrics.css_content_size);
            let area = match area {
                Some(area) if shot.full_page && target.is_none() => Some(area),
                Some(area) => Some(Area { x: area.x + view.page_x, y: area.y + view.page_y, ..area }),
                None => shot.full_page.then_some(Area { x: 0.0, y: 0.0, width: page.width, height: page.height }),
            };
            if area.is_some_and(|area| area.width < 1.0 || area.height < 1.0) {
                return Err(Class::InvalidCommand.because("The area of the screenshot is empty").into());
            }
            let _painting = self.keep_painting().await;
            let is_jpeg = shot.format == ImageType::Jpeg;
            let capture = session.send(CaptureScreenshot {
                format: if is_jpeg { "jpeg" } else { "png" },
                quality: shot.quality.filter(|_| is_jpeg),
                capture_beyond_viewport: area.is_some(),
                clip: area.map(|Area { x, y, width, height }| Clip { x, y, width, height, scale: 1.0 }),
            });
            Ok(capture.await?.data)
        });
        BASE64_STANDARD.decode(taken.await?).map_err(|error| Class::BrowserError.because(error.to_string()))
    }
}
