//! A picture that a checkbox enlarges.

use crate::Mark;
use maud::{Markup, html};

pub struct Figure<'a> {
    pub id: String,
    pub caption: &'a str,
    pub image: &'a str,
    pub mark: Option<Mark>,
    /// Whether the small view shows only what is around the marked element.
    pub is_close_up: bool,
}

/// Scaling about a point that is as far into the element as the element is into the picture keeps all of it in view.
fn close_up(Mark { left, top, width, height }: Mark) -> String {
    let scale = (60.0 / width.max(height)).clamp(1.0, 3.5);
    let origin = |start: f64, size: f64| (start * 100.0 / (100.0 - size).max(1.0)).clamp(0.0, 100.0);
    format!("--scale:{scale:.2};transform-origin:{:.1}% {:.1}%", origin(left, width), origin(top, height))
}

impl Figure<'_> {
    pub fn render(&self) -> Markup {
        html! {
            figure {
                input.unseen.enlarge id=(self.id) type="checkbox" aria-label={ "Enlarge: " (self.caption) };
                label.thumbnail for=(self.id) {
                    span.frame style=[self.mark.filter(|_| self.is_close_up).map(close_up)] {
                        img alt=(self.caption) src={ "data:image/jpeg;base64," (self.image) };
                        @if let Some(Mark { left, top, width, height }) = self.mark {
                            span.mark style=(format!("left:{left:.2}%;top:{top:.2}%;width:{width:.2}%;height:{height:.2}%")) {}
                        }
                    }
                }
                figcaption aria-hidden="true" { (self.caption) }
            }
        }
    }
}
