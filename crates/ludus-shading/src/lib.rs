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

generated!(declarations functions kernels matte plain guided_matte guided_plain);

/// The forms of the shading kernel, from the fastest to the one that can shade anything. `build/specialised.rs` says what
/// the first two assume.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shading {
    Matte,
    Plain,
    General,
}

impl Shading {
    pub const ALL: [Self; 3] = [Self::Matte, Self::Plain, Self::General];

    /// The fastest that can shade a hit on a material, or with `None` a miss. Each after it can too.
    pub fn of(features: &Features, material: Option<&Material>) -> Self {
        if matte::can_shade(features, material) {
            Self::Matte
        } else if plain::can_shade(features, material) {
            Self::Plain
        } else {
            Self::General
        }
    }
}

/// An entry point of `wavefront.wgsl`.
#[derive(Clone, Copy, Debug)]
pub enum Kernel {
    StartPaths,
    ShadePaths(Shading),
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
            Kernel::ShadePaths(Shading::General) => kernels::shade_paths(lanes, bindings, 0..count),
            // Each form is slow to compile. So the old processors with only SSE4.2 get one, and only AVX2 gets pairs.
            Kernel::ShadePaths(shading) => {
                if const { cfg!(target_arch = "x86_64") && L::COUNT == 4 } {
                    kernels::shade_paths(lanes, bindings, 0..count)
                } else if const { L::COUNT == 8 } {
                    shade_specialised(Paired(lanes), shading, bindings, count)
                } else {
                    shade_specialised(lanes, shading, bindings, count)
                }
            }
            Kernel::DescribeHits => kernels::describe_hits(lanes, bindings, 0..count),
            Kernel::PassPanes => kernels::pass_panes(lanes, bindings, 0..count),
        }
    }
}

fn shade_specialised(lanes: impl Lanes, shading: Shading, bindings: &Bindings, count: u32) {
    let Features { guides, learns, has_caustics, .. } = *bindings.features;
    match (shading, guides || learns || has_caustics) {
        (Shading::Matte, false) => matte::shade_paths(lanes, bindings, 0..count),
        (Shading::Matte, true) => guided_matte::shade_paths(lanes, bindings, 0..count),
        (_, false) => plain::shade_paths(lanes, bindings, 0..count),
        (_, true) => guided_plain::shade_paths(lanes, bindings, 0..count),
    }
}
