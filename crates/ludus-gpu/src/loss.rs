//! A lost device, as an error.
//!
//! Where wgpu finds a device lost while polling it, it tells the device's handler and then panics. That panic is caught,
//! and is kept from the process's panic hook, which would print it as a crash. Every other panic reaches the hook.

use ludus_core::{Error, ErrorCode, Result};
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once, OnceLock};

/// Why a device is gone, once it is. Whatever fails after that follows from it.
#[derive(Clone, Debug, Default)]
pub struct Loss(Arc<OnceLock<Error>>);

thread_local! {
    /// That of the device which this thread is polling.
    static GUARDED: RefCell<Option<Loss>> = const { RefCell::new(None) };
}

fn keep_losses_from_the_hook() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let hook = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if GUARDED.try_with(|it| it.borrow().as_ref().is_some_and(|loss| loss.get().is_some())) != Ok(true) {
                hook(panic);
            }
        }));
    });
}

impl Loss {
    /// Becomes the device's handler.
    pub fn watch(&self, device: &wgpu::Device) {
        keep_losses_from_the_hook();
        let loss = self.clone();
        device.set_device_lost_callback(move |_, reason| loss.report(&reason));
    }

    fn report(&self, reason: &str) {
        let help = "start again: a path trace goes on from its --checkpoint; if it recurs, close other programs that use the GPU, update its driver, or use --device cpu";
        self.0.get_or_init(|| Error::new(ErrorCode::Device, format!("the GPU was lost: {reason}"), help));
    }

    pub fn get(&self) -> Option<&Error> {
        self.0.get()
    }

    fn check(&self) -> Result<()> {
        self.get().cloned().map_or(Ok(()), Err)
    }

    pub fn guard<T>(&self, poll: impl FnOnce() -> T) -> Result<T> {
        self.check()?;
        let outer = GUARDED.replace(Some(self.clone()));
        let polled = panic::catch_unwind(AssertUnwindSafe(poll));
        GUARDED.set(outer);
        self.check()?;
        Ok(polled.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_panic_of_a_loss_becomes_an_error() {
        let loss = Loss::default();
        assert!(panic::catch_unwind(AssertUnwindSafe(|| loss.guard(|| panic!("a fault of ours")))).is_err());
        let lost = loss.guard(|| {
            loss.report("unplugged");
            panic!("the parent device is lost")
        });
        assert_eq!(lost.unwrap_err().message(), "the GPU was lost: unplugged");
    }
}
