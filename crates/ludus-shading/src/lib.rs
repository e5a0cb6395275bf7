//! The WGSL library, compiled for the CPU: its structs and constants, some of its functions on one lane, and the stages
//! of a path on every SIMD lane.
//!
//! The build script lists the functions, and the WGSL documents them. `wgsl/` holds the modules that take the place of a
//! GPU's bindings, and the kernels.
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod host;

pub use declarations::*;
pub use functions::*;
pub use host::{Host, Step, Tracing};
pub use plain::is_plain;

use ludus_lanes::{InstructionSet, Job, Lanes, Paired};

macro_rules! generated {
    ($($name:ident)*) => {$(
        #[allow(warnings, clippy::all)]
        mod $name {
            use super::*;
            include!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".rs"));
        }
    )*};
}

generated!(declarations functions kernels plain);

/// An entry point of `wavefront.wgsl`.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    StartPaths,
    ShadePaths,
    /// The same and faster, for the paths of which [`is_plain`] holds.
    ShadePlainPaths,
    DescribeHits,
    PassPanes,
}

impl Kernel {
    /// Runs the invocations from zero up to `count`.
    #[inline(never)]
    pub fn run(self, instructions: InstructionSet, bindings: &Bindings, count: usize) {
        instructions.run(Launch(self, bindings, count as u32))
    }
}

struct Launch<'a>(Kernel, &'a Bindings<'a>, u32);

impl Job for Launch<'_> {
    type Output = ();

    fn run<L: Lanes>(self, lanes: L) {
        let Self(kernel, bindings, count) = self;
        match kernel {
            Kernel::StartPaths => kernels::start_paths(lanes, bindings, 0..count),
            Kernel::ShadePaths => kernels::shade_paths(lanes, bindings, 0..count),
            Kernel::ShadePlainPaths => {
                // Pairs take twice as long to compile, so only the kernel that runs most has them, and only with AVX2.
                if const { L::COUNT == 8 } {
                    plain::shade_paths(Paired(lanes), bindings, 0..count)
                } else {
                    plain::shade_paths(lanes, bindings, 0..count)
                }
            }
            Kernel::DescribeHits => kernels::describe_hits(lanes, bindings, 0..count),
            Kernel::PassPanes => kernels::pass_panes(lanes, bindings, 0..count),
        }
    }
}
