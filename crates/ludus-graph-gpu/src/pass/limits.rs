//! Reports a pass that the device cannot run as an error at the pass's node.

use ludus_core::{ErrorCode, Result};
use ludus_graph::link::step::Step;
use ludus_raster::Context;

/// Refuses a dispatch that has more groups than the device can run.
pub fn check_groups<const N: usize>(
    context: &Context,
    step: &Step,
    threads: [u32; N],
    group_size: [u32; N],
) -> Result<()> {
    let allowed = context.gpu.device.limits().max_compute_workgroups_per_dimension;
    if (0..N).any(|axis| threads[axis].div_ceil(group_size[axis]) > allowed) {
        let message = format!("{threads:?} threads make more than this device's {allowed} groups along an axis");
        return Err(step.error(ErrorCode::RenderGraphCapacity, message, "use larger groups, or more axes"));
    }
    Ok(())
}

/// What the device refuses becomes an error at the step's node, and never reaches a host's own handler.
pub fn guarded<T>(context: &Context, step: &Step, work: impl FnOnce() -> Result<T>) -> Result<T> {
    // WebGPU answers only later, so there the host's own scope has to catch it.
    if context.gpu.info.backend == wgpu::Backend::BrowserWebGpu {
        return work();
    }
    let scopes = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal]
        .map(|filter| context.gpu.device.push_error_scope(filter));
    let made = work();
    let answer = |scope: wgpu::ErrorScopeGuard| {
        std::pin::pin!(scope.pop()).poll(&mut std::task::Context::from_waker(std::task::Waker::noop()))
    };
    let answers = Vec::from_iter(scopes.into_iter().rev().map(answer));
    match answers.into_iter().find_map(|it| if let std::task::Poll::Ready(error) = it { error } else { None }) {
        Some(error) => {
            let reason =
                Vec::from_iter(error.to_string().lines().map(str::trim).filter(|line| !line.is_empty()).skip(2))
                    .join(": ");
            Err(step.error(
                ErrorCode::RenderGraphCapability,
                format_args!("this device cannot run the pass: {reason}"),
                "simplify the pass, or use another adapter",
            ))
        }
        None => made,
    }
}
