//! JavaScript's regular expressions, with a time limit.

use regress::Regex;
use std::{
    sync::{Arc, LazyLock},
    thread,
    time::Duration,
};
use tokio::{
    sync::{Semaphore, oneshot},
    time::timeout,
};

const PATIENCE: Duration = Duration::from_secs(2);
/// A search cannot be interrupted, so one that runs away keeps its thread. This bounds how many can.
const MOST_SEARCHES: usize = 16;
const LOWEST_PRIORITY: i32 = 19;

/// Ignores case.
pub async fn is_found(pattern: &str, text: &str) -> Result<bool, String> {
    static THREADS: LazyLock<Arc<Semaphore>> = LazyLock::new(|| Semaphore::new(MOST_SEARCHES).into());
    let regex = Regex::with_flags(pattern, "i").map_err(|error| format!("Invalid regex: {error}"))?;
    let (text, (sender, mut answer)) = (text.to_owned(), oneshot::channel());
    let permit = timeout(5 * PATIENCE, THREADS.clone().acquire_owned()).await;
    let permit = permit.map_err(|_| "The regex was not run, since too many earlier ones ran away")?;
    let (id_sender, id) = oneshot::channel();
    let search = move || {
        let _ = id_sender.send(thread_id());
        let _ = sender.send(regex.find(&text).is_some());
        drop(permit);
    };
    thread::Builder::new().spawn(search).map_err(|error| error.to_string())?;
    if let Ok(found) = timeout(PATIENCE, &mut answer).await {
        return found.map_err(|_| "The regex could not be run".into());
    }
    if let Ok(Some(id)) = id.await {
        let _ = rustix::process::setpriority_process(Some(id), LOWEST_PRIORITY);
    }
    Err(format!("The regex timed out after {} s; it may backtrack without end", PATIENCE.as_secs()))
}

/// Only Linux gives each thread a priority of its own.
fn thread_id() -> Option<rustix::process::Pid> {
    let link = std::fs::read_link("/proc/thread-self").ok()?;
    rustix::process::Pid::from_raw(link.file_name()?.to_str()?.parse().ok()?)
}
