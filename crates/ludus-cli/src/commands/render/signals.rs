//! The requests to stop that a render answers by saving its work.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

/// A program such as `timeout` passes one Ctrl-C on twice, at once. A person takes longer than this.
const ECHO_MILLISECONDS: u64 = 100;
const NEVER: u64 = u64::MAX;

/// The time of the first request.
static FIRST: AtomicU64 = AtomicU64::new(NEVER);

/// From now on, Ctrl-C, a request to end and a closed terminal only set [`has_come`]. A second Ctrl-C ends the process.
/// The others do not: they often come in pairs, from the terminal and the shell, or when the user logs out.
pub fn catch() {
    let start = Instant::now();
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up()) {
        let handler = move || {
            let now = start.elapsed().as_millis() as u64;
            if now.saturating_sub(FIRST.fetch_min(now, Relaxed)) > ECHO_MILLISECONDS && signal == SIGINT {
                _ = low_level::emulate_default_handler(SIGINT);
            }
        };
        // SAFETY: the handler reads the clock, changes an atomic and raises a signal. None of that locks or allocates.
        #[allow(unsafe_code)]
        unsafe { low_level::register(signal, handler) }.expect("these signals can be caught");
    }
}

pub fn has_come() -> bool {
    FIRST.load(Relaxed) != NEVER
}

/// `nohup` starts a program with this signal ignored, and it must stay so.
#[cfg(unix)]
fn hang_up() -> Option<i32> {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only writes the current one into it.
    #[allow(unsafe_code)]
    let is_ignored = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    };
    (!is_ignored).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hang_up() -> Option<i32> {
    None
}
