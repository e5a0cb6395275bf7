//! Noticing that files have changed. They are polled, because notifications fail on network drives and in containers.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

const INTERVAL: Duration = Duration::from_millis(120);

/// The length and the time of each of some files that exists.
pub type Stamps = Vec<(PathBuf, u64, Option<SystemTime>)>;

pub fn stamps(paths: impl IntoIterator<Item = PathBuf>) -> Stamps {
    paths.into_iter().filter_map(|path| path.metadata().ok().map(|it| (path, it.len(), it.modified().ok()))).collect()
}

/// Blocks until what `look` sees differs from `known` and has stopped changing, since a program may save in several steps.
/// Returns what it sees then, or `None` if `is_stopped` says so first.
pub fn wait_for_change<S: PartialEq>(
    known: &S,
    interval: Duration,
    look: impl Fn() -> S,
    is_stopped: impl Fn() -> bool,
) -> Option<S> {
    let mut last = None;
    while !is_stopped() {
        std::thread::sleep(interval);
        let now = look();
        if *known != now && last.is_some_and(|last| last == now) {
            return Some(now);
        }
        last = Some(now);
    }
    None
}

/// Waits for changes on a thread of its own, which ends when the watcher is dropped.
pub struct Watcher {
    has_changed: Arc<AtomicBool>,
    wake: Arc<dyn Fn() + Send + Sync>,
    /// The thread ends when this is dropped or replaced.
    lease: Mutex<Arc<()>>,
}

impl Watcher {
    /// It calls `wake` after each change.
    pub fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self { has_changed: Arc::default(), wake: Arc::new(wake), lease: Mutex::default() }
    }

    /// From now on, watches the files that `look` sees, and no others.
    pub fn follow(&self, look: impl Fn() -> Stamps + Send + 'static) {
        let (lease, has_changed, wake, mut known) = (Arc::new(()), self.has_changed.clone(), self.wake.clone(), look());
        let weak = Arc::downgrade(&lease);
        *self.lease.lock().unwrap_or_else(PoisonError::into_inner) = lease;
        std::thread::spawn(move || {
            while let Some(now) = wait_for_change(&known, INTERVAL, &look, || weak.strong_count() == 0) {
                known = now;
                has_changed.store(true, Relaxed);
                wake();
            }
        });
    }

    /// Whether the files have changed since the last call.
    pub fn take_change(&self) -> bool {
        self.has_changed.swap(false, Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::cell::Cell;

    #[test]
    fn a_change_is_reported_once_it_has_settled() {
        let first_change = |seen: &[u8]| {
            let place = Cell::new(0);
            wait_for_change(&0, Duration::ZERO, || seen[place.replace(place.get() + 1)], || place.get() == seen.len())
        };
        assert_eq!(first_change(&[0, 0, 1, 2, 3, 3, 4, 4]), Some(3));
        assert_eq!(first_change(&[0, 1, 0, 0]), None);
    }
}
