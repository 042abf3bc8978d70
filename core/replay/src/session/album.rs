//! Holds the latest pictures of a test's steps, so that a long trace takes no more memory than a short one.

use crate::protocol::Photo;
use kit_report::PICTURE_BYTES;
use parking_lot::Mutex;
use std::{
    collections::VecDeque,
    sync::{Arc, Weak},
    time::Duration,
};

/// A page's text is kept beside its picture.
const MOST_BYTES: usize = 4 * PICTURE_BYTES;

#[derive(Default)]
pub struct Album {
    photos: Mutex<VecDeque<Arc<Photo>>>,
    /// How long the test has waited for pictures.
    pub(super) spent: Mutex<Duration>,
}

impl Album {
    pub(crate) fn keep(&self, photo: Photo) -> Weak<Photo> {
        let (photo, mut photos) = (Arc::new(photo), self.photos.lock());
        while photos.iter().map(|it| it.view.jpeg.len() + it.shown.len()).sum::<usize>() > MOST_BYTES {
            photos.pop_front();
        }
        photos.push_back(photo.clone());
        Arc::downgrade(&photo)
    }
}
