//! Checks that there is room before a large allocation. An allocation that fails aborts the process, and on Linux one
//! that succeeds may still get the process killed when its pages are touched.

use crate::{Error, ErrorCode, Result};

/// Smaller requests are granted without a check, so that a preview pays nothing.
const LEAST_CHECKED_BYTES: u64 = 4 << 20;
/// Room for the small allocations that go with a large one, such as the stacks of threads.
const MARGIN_BYTES: u64 = 32 << 20;

/// Fails with [`ErrorCode::Capacity`] unless this process can take `bytes` more. `subject` is what needs them.
pub fn check(subject: &str, bytes: u64) -> Result<()> {
    if bytes < LEAST_CHECKED_BYTES {
        return Ok(());
    }
    let wanted = bytes.saturating_add(MARGIN_BYTES);
    let reason = match free_bytes() {
        Some(free) if free < wanted => format!("only {} MiB are free", free >> 20),
        _ if !can_reserve(wanted) => "this process may not take that much".into(),
        _ => return Ok(()),
    };
    let message = format!("{subject} needs {} MiB more of memory, and {reason}", wanted >> 20);
    Err(Error::new(ErrorCode::Capacity, message, "use a smaller image, or give Ludus more memory"))
}

/// A trial allocation, which detects limits on the address space, such as `ulimit -v`, and a system that does not
/// overcommit.
fn can_reserve(bytes: u64) -> bool {
    let mut room = Vec::<u8>::new();
    let is_reserved = usize::try_from(bytes).is_ok_and(|bytes| room.try_reserve_exact(bytes).is_ok());
    // The compiler may otherwise take an unused allocation to succeed, and leave it out.
    std::hint::black_box(room);
    is_reserved
}

/// What the machine has left, or the control group of a container or a batch job if that has less.
#[cfg(target_os = "linux")]
fn free_bytes() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    let of_machine = (system.total_memory() > 0).then(|| system.available_memory() + system.free_swap());
    // A group's own figure of free memory leaves out its cache of files, which the system gives back on demand.
    let of_group =
        system.process(own).and_then(|it| it.cgroup_limits()).map(|it| it.total_memory.saturating_sub(it.rss));
    of_machine.into_iter().chain(of_group).min()
}

/// Other systems need no figure: Windows and browsers refuse the allocation itself, and macOS grows its swap.
#[cfg(not(target_os = "linux"))]
fn free_bytes() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_held_against_what_is_free() {
        check("a film", 2 * LEAST_CHECKED_BYTES).unwrap();
        let error = check("a film", 1 << 50).unwrap_err();
        assert_eq!(error.code(), ErrorCode::Capacity);
        assert!(error.message().starts_with("a film needs 1073741856 MiB"), "{error}");
        assert_eq!(error.message().ends_with("are free"), cfg!(target_os = "linux"));
    }
}
