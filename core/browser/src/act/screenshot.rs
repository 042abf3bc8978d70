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
use std::time::Duration;
use ts_rs::TS;

const TALLEST_VIEW: f64 = 5000.0;
const VIEW_QUALITY: u8 = 60;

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

/// What a picture for a report is to include.
#[derive(Clone, Copy)]
pub enum Framing<'a> {
    Viewport,
    /// The viewport, scrolled to the element if need be. Without such an element, the page.
    Element(&'a Target),
    /// As much of it around the viewport as a picture can take.
    Page,
}

pub struct View {
    /// In base64.
    pub jpeg: String,
    /// The element's left, top, width and height, in percent of the picture's size.
    pub element: Option<[f64; 4]>,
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

    pub async fn view(&self, framing: Framing<'_>, step: &Step<'_>) -> Result<View, Failure> {
        let element = match framing {
            Framing::Element(target) => {
                let once = Step::new(Duration::ZERO);
                once.retry("for the element", |_| self.area_of(target, &once)).await.ok()
            }
            _ => None,
        };
        let session = self.with_tab(|tab| tab.session.clone())?;
        let metrics = step.unless_hung("for a screenshot", session.send(GetLayoutMetrics {})).await??;
        let (view, page) = (metrics.css_visual_viewport, metrics.css_content_size);
        let (width, height) = (view.client_width, view.client_height);
        let shows_page = element.is_none() && !matches!(framing, Framing::Viewport) && page.height > height + 1.0;
        let clip = shows_page.then(|| {
            let height = page.height.min(TALLEST_VIEW);
            Area { x: view.page_x, y: (view.page_y - height / 2.0).clamp(0.0, page.height - height), width, height }
        });
        let shot = Shot { full_page: shows_page, format: ImageType::Jpeg, quality: Some(VIEW_QUALITY), clip };
        let jpeg = BASE64_STANDARD.encode(self.screenshot(None, &shot, step).await?);
        let percent = |pixels: f64, whole: f64| (pixels * 100.0 / whole.max(1.0)).clamp(0.0, 100.0);
        let element = element.map(|area| {
            let (left, top) = (percent(area.x, width), percent(area.y, height));
            [left, top, percent(area.x + area.width, width) - left, percent(area.y + area.height, height) - top]
        });
        Ok(View { jpeg, element })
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
