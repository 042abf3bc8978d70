//! Ends a worker process whose parent was killed. A runner that spins would never hear of that itself.

use rustix::process::{Signal, getpid, kill_process};
use std::{io, os::unix::process::parent_id, thread, time::Duration};

const POLL: Duration = Duration::from_millis(250);
/// A worker that is not spinning uses this time to end in good order.
const GRACE: Duration = Duration::from_secs(1);

pub fn end_with_parent(parent: u32) -> io::Result<()> {
    let watch = move || {
        while parent_id() == parent {
            thread::sleep(POLL);
        }
        thread::sleep(GRACE);
        let _ = kill_process(getpid(), Signal::KILL);
    };
    thread::Builder::new().name("parent-watch".into()).spawn(watch).map(drop)
}
