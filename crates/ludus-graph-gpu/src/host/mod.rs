//! What the host program chooses and keeps while graphs come and go: settings, sampling and the inputs of a frame.

pub mod coverage;
pub mod frame;
pub mod sampling;

use crate::host::frame::Frame;
use crate::host::sampling::Sampling;
use crate::resources::contents::Contents;
use crate::resources::pool::Pool;
use crate::resources::uniforms::Uniforms;
use ludus_core::Result;
use ludus_graph::link::step::{Action, Step};
use ludus_raster::{Context, Uploads};
use ludus_scene::InstanceId;
use std::sync::Arc;

/// What happens when a scene has surfaces that none of a camera's passes draws.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CoveragePolicy {
    /// The frame is refused.
    #[default]
    RejectIncomplete,
    /// They are drawn in magenta, and leave no depth.
    DiagnosticColor,
}

/// How a graph is run. Start from [`GraphSettings::default`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphSettings {
    /// What happens to surfaces that no pass draws.
    pub coverage: CoveragePolicy,
    /// Gives every target a texture of its own and keeps none for later, to check the pool.
    pub serial_control: bool,
}

impl GraphSettings {
    pub(crate) fn skips(&self, step: &Step) -> bool {
        matches!(step.action, Action::Meshes { is_diagnostic: true, .. })
            && self.coverage != CoveragePolicy::DiagnosticColor
    }
}

/// The state that a view keeps when one graph replaces another.
#[derive(Debug)]
pub struct Host {
    pub context: Arc<Context>,
    pub settings: GraphSettings,
    pub pool: Pool,
    pub uniforms: Uniforms,
    /// The instances that no camera draws, sorted.
    pub excluded: Vec<InstanceId>,
    pub uploads: Uploads,
    pub sampling: Sampling,
    pub contents: Contents,
    /// Counts the changes to uniforms, buffers and exclusions, each of which starts a mean over.
    pub input_revision: u64,
    /// Stops that are added to the exposure of every ToneMap.
    pub exposure: f32,
}

impl Host {
    /// The factor on what a ToneMap is given, from the host's exposure and the first camera's sensor.
    pub(crate) fn gain(&self, frame: &Frame) -> f32 {
        self.exposure.exp2() * if frame.cameras.0 > 0 { frame.cameras.1(0).gain() } else { 1.0 }
    }

    pub fn new(context: &Arc<Context>, settings: GraphSettings) -> Result<Self> {
        let (uniforms, uploads) = (Uniforms::new(context)?, Uploads::new(context));
        let (pool, sampling, contents) = Default::default();
        Ok(Self {
            context: context.clone(),
            settings,
            pool,
            uniforms,
            excluded: Vec::new(),
            uploads,
            sampling,
            contents,
            input_revision: 0,
            exposure: 0.0,
        })
    }
}
