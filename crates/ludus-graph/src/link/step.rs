//! What a runtime is given: steps in order, each with its shaders and its resources.

use crate::codegen::unit::Unit;
use crate::document::manifest::Lighting;
use crate::document::place::Place;
use crate::document::{Curve, Quality, State, Traversal};
use crate::lower::plan::Plan;
use ludus_core::{Error, ErrorCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Resource(usize),
    /// What the last frame left in a resource.
    Previous(usize),
    /// A texture that the step keeps itself. A lit one has its colour and its reversed depth.
    Own(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Output {
    pub resource: usize,
    pub clears: bool,
}

#[derive(Clone, Debug)]
pub enum Action {
    Meshes {
        vertex: Box<Unit>,
        fragment: Box<Unit>,
        state: State,
        /// Whether it draws opaque, masked and transparent surfaces.
        families: [bool; 3],
        numbers_triangles: bool,
        /// Whether it only marks the surfaces that no other step draws.
        is_diagnostic: bool,
    },
    /// The raster renderer draws the scene, and `transfer` moves that into the outputs. Without lighting, only depth.
    Lit {
        lighting: Option<Lighting>,
        has_prepass: bool,
        hooks: Vec<Unit>,
        transfer: Box<Unit>,
    },
    Screen {
        unit: Box<Unit>,
        state: State,
    },
    /// If `threads` is `None`, there is one thread for each pixel.
    Compute {
        unit: Box<Unit>,
        threads: Option<[u32; 3]>,
        group_size: [u32; 3],
    },
    Ray(Box<RayAction>),
    /// Shows its input, or once that has been denoised, the result.
    Denoise {
        quality: Quality,
        unit: Box<Unit>,
    },
    Copy,
}

#[derive(Clone, Debug)]
pub struct RayAction {
    pub unit: Unit,
    /// The index of this pass among the graph's ray passes.
    pub place: u32,
    pub traversal: Traversal,
    pub loops_over_triangles: bool,
    pub scans_lines: bool,
    pub uses_bvh: bool,
    pub uses_luminaires: bool,
    pub reads_history_stamp: bool,
    /// If this is `None`, there is one thread for each pixel of the colour output, or else of the camera's target.
    pub threads: Option<[u32; 2]>,
    pub group_size: [u32; 2],
    pub color: Option<usize>,
    /// Whether radiance reaches an eight-bit target with no ToneMap.
    pub clips: bool,
    /// The most samples that the pass averages, or `None` if it does not average them.
    pub sample_limit: Option<u32>,
    pub surface_queries: u32,
    pub visibility_queries: u32,
    pub visibility_queries_per_light: u32,
    pub line_queries: u32,
    pub scene_data: u32,
    /// The frames that a capture leaves out.
    pub warm_up: u32,
    pub failures: Vec<crate::document::manifest::Failure>,
    pub guarantees: Vec<ludus_scene::Guarantee>,
    pub only_on_scene_change: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub action: Action,
    pub camera: Option<usize>,
    /// In the order of their bindings. A compute step's outputs follow them.
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    /// Slots in rising order, each with its block of the interface.
    pub uniforms: Vec<(u32, usize)>,
    pub(crate) place: Place,
}

/// How often a camera's passes draw opaque, masked and transparent surfaces: in colour, or in depth if it has none.
#[derive(Clone, Debug)]
pub struct Route {
    pub camera: usize,
    pub counts: [u32; 3],
    /// Before version 3, a surface may be drawn only once.
    pub allows_repeats: bool,
}

#[derive(Clone, Debug)]
pub struct Linked {
    /// With the steps' own scratch textures among its resources.
    pub plan: Plan,
    pub steps: Vec<Step>,
    pub routes: Vec<Route>,
}

/// Where a graph that is run for a file leaves its picture.
#[derive(Clone, Copy, Debug)]
pub struct Picture {
    pub resource: usize,
    /// The exposure and the curve of a ToneMap that was left out.
    pub tone_map: Option<(f32, Curve)>,
    pub is_encoded: bool,
    /// Whether the last frame is the result, and not the mean of all.
    pub is_resolved: bool,
    pub denoise: Option<Quality>,
}

impl Linked {
    pub fn uses_luminaires(&self) -> bool {
        self.steps.iter().filter_map(Step::ray).any(|ray| ray.uses_luminaires)
    }
}

impl Step {
    pub fn units(&self) -> Vec<&Unit> {
        match &self.action {
            Action::Meshes { vertex, fragment, .. } => vec![vertex, fragment],
            Action::Lit { hooks, transfer, .. } => hooks.iter().chain([&**transfer]).collect(),
            Action::Screen { unit, .. } | Action::Compute { unit, .. } | Action::Denoise { unit, .. } => vec![unit],
            Action::Ray(ray) => vec![&ray.unit],
            Action::Copy => Vec::new(),
        }
    }

    pub fn ray(&self) -> Option<&RayAction> {
        if let Action::Ray(ray) = &self.action { Some(ray) } else { None }
    }

    /// Whether it binds its outputs, and does not draw into them.
    pub fn is_compute(&self) -> bool {
        matches!(self.action, Action::Compute { .. } | Action::Ray(_))
    }

    /// An error at the step's node.
    pub fn error(&self, code: ErrorCode, message: impl std::fmt::Display, repair: &str) -> Error {
        self.place.fault(code, message, repair).into()
    }
}
