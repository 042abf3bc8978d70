use crate::{
    Class, Failure, Step, Target, Window,
    retry::{Attempt, Obstacle},
    world::{Intent, Look, World},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use chromiumoxide::cdp::browser_protocol::{
    dom::{GetBoxModelParams, ScrollIntoViewIfNeededParams},
    page::{CaptureScreenshotFormat, CaptureScreenshotParams, GetLayoutMetricsParams, Viewport},
};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ImageType {
    #[default]
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Area {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Shot {
    pub full_page: bool,
    pub r#type: Option<ImageType>,
    pub quality: Option<u8>,
    pub clip: Option<Area>,
}

/// The box of the element that a document holds, in its process's viewport.
async fn held_area(world: &World, is_frame: bool) -> Attempt<Area> {
    let element = world.held(0).await?;
    let object_id = Some(element.id.clone());
    if !is_frame {
        world.session.send(ScrollIntoViewIfNeededParams { object_id: object_id.clone(), ..Default::default() }).await?;
    }
    let model = world.session.send(GetBoxModelParams { object_id, ..Default::default() }).await?.model;
    let corners = if is_frame { model.content } else { model.border };
    let span = |axis: usize| {
        let values = corners.inner().iter().skip(axis).step_by(2);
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
            let metrics = session.send(GetLayoutMetricsParams::default()).await?;
            let (view, page) = (metrics.css_visual_viewport, metrics.css_content_size);
            let area = match area {
                Some(area) if shot.full_page && target.is_none() => Some(area),
                Some(area) => Some(Area { x: area.x + view.page_x, y: area.y + view.page_y, ..area }),
                None => shot.full_page.then_some(Area { x: 0.0, y: 0.0, width: page.width, height: page.height }),
            };
            if area.is_some_and(|area| area.width < 1.0 || area.height < 1.0) {
                return Err(Class::InvalidCommand.because("The area of the screenshot is empty").into());
            }
            let is_jpeg = shot.r#type == Some(ImageType::Jpeg);
            let capture = session.send(CaptureScreenshotParams {
                format: Some(if is_jpeg { CaptureScreenshotFormat::Jpeg } else { CaptureScreenshotFormat::Png }),
                quality: shot.quality.filter(|_| is_jpeg).map(Into::into),
                capture_beyond_viewport: Some(area.is_some()),
                clip: area.map(|Area { x, y, width, height }| Viewport { x, y, width, height, scale: 1.0 }),
                ..Default::default()
            });
            Ok(String::from(capture.await?.data))
        });
        BASE64_STANDARD.decode(taken.await?).map_err(|error| Class::BrowserError.because(error.to_string()))
    }
}
