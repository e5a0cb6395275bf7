//! What a runtime is given: steps in order, each with its shaders and its resources.

use crate::document::{Curve, State};
use crate::manifest::Lighting;
use crate::place::Place;
use crate::plan::Plan;
use crate::unit::Unit;
use ludus_scene::{Error, ErrorCode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Resource(usize),
    /// What the last frame left in a resource.
    Previous(usize),
    /// What a lit step's own view has drawn: 0 for colour, and 1 for reversed depth.
    Lit(usize),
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
    /// Without a number of threads, there is one for each pixel.
    Compute {
        unit: Box<Unit>,
        threads: Option<[u32; 3]>,
        group_size: [u32; 3],
    },
    Copy,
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
}

impl Step {
    pub fn units(&self) -> Vec<&Unit> {
        match &self.action {
            Action::Meshes { vertex, fragment, .. } => vec![vertex, fragment],
            Action::Lit { hooks, transfer, .. } => hooks.iter().chain([&**transfer]).collect(),
            Action::Screen { unit, .. } | Action::Compute { unit, .. } => vec![unit],
            Action::Copy => Vec::new(),
        }
    }

    /// An error at the step's node.
    pub fn error(&self, code: ErrorCode, message: impl std::fmt::Display, repair: &str) -> Error {
        self.place.fault(code, message, repair).into()
    }
}
