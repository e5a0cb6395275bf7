//! Catches what a device refuses, so that it never reaches a host's own handler.

use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};

/// It covers what its own thread asks of the device.
pub struct ErrorScope([wgpu::ErrorScopeGuard; 3]);

impl ErrorScope {
    pub fn new(device: &wgpu::Device) -> Self {
        Self([Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter)))
    }

    /// Ends the scope at once, and gives one of its errors. Only a browser makes its caller wait for that.
    pub fn end(self) -> impl Future<Output = Option<wgpu::Error>> {
        let answers = Vec::from_iter(self.0.into_iter().rev().map(wgpu::ErrorScopeGuard::pop));
        async {
            for answer in answers {
                if let Some(error) = answer.await {
                    return Some(error);
                }
            }
            None
        }
    }
}
