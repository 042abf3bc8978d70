//! What a child server writes to stderr. It is passed on, and its end is kept to explain a crash.

use parking_lot::Mutex;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tokio::{
    io::{self, AsyncReadExt, AsyncWriteExt},
    process::ChildStderr,
    time::timeout,
};
use tokio_util::task::TaskTracker;

const KEPT_BYTES: usize = 4096;
/// The pipe stays open if the child, or a child of its own, is still running.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct StderrTail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    reader: TaskTracker,
}

impl StderrTail {
    pub fn follow(&self, mut pipe: ChildStderr) {
        let kept = self.bytes.clone();
        self.reader.spawn(async move {
            let (mut buffer, mut own_stderr) = (vec![0; KEPT_BYTES], io::stderr());
            while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
                keep(&mut kept.lock(), &buffer[..length]);
                let _ = own_stderr.write_all(&buffer[..length]).await;
            }
            let _ = own_stderr.flush().await;
        });
    }

    /// Waits for what a child that has just died left in the pipe.
    pub async fn drain(&self) {
        self.reader.close();
        let _ = timeout(DRAIN_TIMEOUT, self.reader.wait()).await;
    }

    pub fn text(&self) -> String {
        let mut bytes = self.bytes.lock();
        let is_cut = bytes.len() == KEPT_BYTES;
        let text = String::from_utf8_lossy(bytes.make_contiguous());
        // The first word may be the end of a secret, which could no longer be recognised.
        let whole_words = if is_cut { text.trim_start_matches(|it: char| !it.is_whitespace()) } else { &text };
        whole_words.trim().into()
    }
}

fn keep(tail: &mut VecDeque<u8>, more: &[u8]) {
    tail.extend(more);
    tail.drain(..tail.len().saturating_sub(KEPT_BYTES));
}
