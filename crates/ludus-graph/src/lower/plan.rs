//! What a configuration comes to: resources, and operations in one order.

use crate::document::place::Place;
use crate::document::{
    Algorithm, Curve, Element, Family, Format, Invocation, Load, Mode, Quality, Role, Shader, State, Store, json,
};
use serde::Serialize;

/// The view that sizes are reported for, where none is given.
pub const NOMINAL_VIEW: [u32; 2] = [640, 480];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Fixed([u32; 2]),
    /// A numerator and a denominator, in their lowest terms.
    View([u32; 2]),
}

impl Size {
    pub fn of_view([numerator, denominator]: [u32; 2]) -> Self {
        let common = (1..=numerator.min(denominator))
            .rev()
            .find(|&d| numerator.is_multiple_of(d) && denominator.is_multiple_of(d));
        Self::View([numerator, denominator].map(|term| term / common.unwrap_or(1)))
    }

    /// Each side is rounded up.
    pub fn resolve(self, view: [u32; 2]) -> [u32; 2] {
        match self {
            Self::Fixed(size) => size,
            Self::View([numerator, denominator]) => view.map(|side| {
                (u64::from(side) * u64::from(numerator)).div_ceil(denominator.into()).min(u32::MAX.into()) as u32
            }),
        }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fixed([width, height]) => write!(f, "{width} x {height}"),
            Self::View([numerator, denominator]) => write!(f, "{numerator}/{denominator} of the view"),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    /// The path of its node, such as `Main/raster/depth`.
    pub id: String,
    pub format: Format,
    /// A buffer has this many elements.
    pub size: Size,
    /// The size in the nominal view.
    pub extent: [u32; 2],
    /// For a buffer, the bytes of an element.
    pub stride: u32,
    pub imported: bool,
    /// Whether a frame begins with what the last one left.
    pub persistent: bool,
    /// Whether it is zeroed whenever the camera or the scene changes.
    pub restarts: bool,
    /// Whether a buffer has an element for each triangle of the scene, whatever its `size`.
    pub per_triangle: bool,
    /// The file that it starts from.
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preparer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preparer_file: Option<String>,
    pub history: bool,
    pub reverse_z: bool,
    pub presentation: bool,
    /// Its last version. Each write makes one.
    pub version: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Camera {
    pub id: String,
    pub role: Role,
    pub target: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Read {
    pub port: String,
    pub resource: usize,
    pub version: u32,
    /// Whether it is the last frame's.
    pub previous: bool,
    pub element: Option<Element>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Write {
    /// The output's id.
    pub port: String,
    pub resource: usize,
    /// The version that it makes.
    pub version: u32,
    pub load: Load,
    pub store: Store,
    /// Whether that version has contents.
    pub initialized: bool,
    pub element: Option<Element>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Programs {
    pub shaders: Vec<Shader>,
    pub state: State,
    pub invocation: Invocation,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "kind")]
pub enum Work {
    /// Without programs, the technique's own are used.
    Raster {
        technique: String,
        mode: Mode,
        material: Family,
        programs: Option<Programs>,
    },
    Fullscreen(Programs),
    Compute(Programs),
    /// A ray pipeline, or a compute pipeline that reads the scene.
    Ray(Programs),
    Accumulate {
        samples: u32,
    },
    Denoise {
        quality: Quality,
    },
    ToneMap {
        exposure: f64,
        curve: Curve,
        /// The columns of a host's white balance.
        #[serde(skip)]
        balance: Option<[f32; 9]>,
    },
    Upscale {
        algorithm: Algorithm,
        perceptual: bool,
    },
}

#[derive(Clone, Debug, Serialize)]
pub struct Operation {
    /// The path of its node.
    pub id: String,
    pub asset: String,
    pub configuration: String,
    #[serde(flatten)]
    pub work: Work,
    pub scene: Option<String>,
    /// A bit for each member of the scene that is wired in: geometry, materials and lights.
    pub scene_data: u32,
    /// The buffers among its inputs, in their order, each with its resource.
    pub buffers: Vec<(String, usize)>,
    pub camera: Option<usize>,
    pub reads: Vec<Read>,
    pub writes: Vec<Write>,
    /// The operations that made what it reads and overwrites.
    pub dependencies: Vec<usize>,
    #[serde(skip)]
    pub(crate) place: Place,
}

#[derive(Clone, Debug, Serialize)]
pub struct Root {
    /// The path of its node, or of the configuration's output.
    pub id: String,
    /// `Export` or `Present`.
    pub kind: &'static str,
    pub resource: usize,
    pub version: u32,
    /// Whether it holds sRGB, because a ToneMap came before.
    pub encoded: bool,
    /// Whether each frame holds the graph's whole estimate so far.
    pub resolved: bool,
    pub integral: Option<crate::document::Integral>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    pub asset: String,
    pub configuration: String,
    pub resources: Vec<Resource>,
    pub cameras: Vec<Camera>,
    pub operations: Vec<Operation>,
    pub roots: Vec<Root>,
    /// Resources that were authored as RGBA8Unorm, and are wider here so that they keep radiance.
    #[serde(skip)]
    pub(crate) widened: Vec<usize>,
    /// In place of every traversal but a custom one.
    #[serde(skip)]
    pub(crate) forced_traversal: Option<crate::document::Traversal>,
}

impl Plan {
    /// Whether its author has changed a ToneMap's exposure, so that no host should choose one.
    pub fn sets_exposure(&self) -> bool {
        self.operations.iter().any(|it| matches!(it.work, Work::ToneMap { exposure, .. } if exposure != 1.0))
    }

    pub fn denoises(&self) -> bool {
        self.operations.iter().any(|it| matches!(it.work, Work::Denoise { .. }))
    }

    /// Changes only with what the graph does: not with its layout, its files' names or their formatting.
    pub fn digest(&self) -> String {
        json::digest(json::to_value(self).to_string())
    }

    /// The operation that makes a version.
    pub fn writer(&self, resource: usize, version: u32) -> Option<usize> {
        self.operations
            .iter()
            .position(|it| it.writes.iter().any(|write| (write.resource, write.version) == (resource, version)))
    }

    /// The last operation of some kind that another is, or depends on.
    pub fn last_before(&self, operation: usize, is_wanted: impl Fn(&Work) -> bool) -> Option<usize> {
        let mut pending = std::collections::BTreeSet::from([operation]);
        while let Some(last) = pending.pop_last() {
            if is_wanted(&self.operations[last].work) {
                return Some(last);
            }
            pending.extend(&self.operations[last].dependencies);
        }
        None
    }

    pub fn tone_map_before(&self, operation: usize) -> Option<usize> {
        self.last_before(operation, |work| work.tone_map().is_some())
    }

    pub fn techniques(&self) -> std::collections::BTreeSet<&str> {
        let operations = self.operations.iter();
        operations
            .filter_map(
                |it| if let Work::Raster { technique, .. } = &it.work { Some(technique.as_str()) } else { None },
            )
            .collect()
    }
}

impl Work {
    pub fn tone_map(&self) -> Option<Toning> {
        if let Self::ToneMap { exposure, curve, balance } = *self {
            Some(Toning { exposure, curve, balance })
        } else {
            None
        }
    }
}

impl Family {
    pub fn technique(self, mode: Mode) -> String {
        format!("{}.{mode}", self.to_string().replace("Default", "DefaultStatic"))
    }
}

/// Whether `name` is a node's whole path, or its end.
pub fn is_named(path: &str, name: &str) -> bool {
    path.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// What a ToneMap does.
#[derive(Clone, Copy, Debug)]
pub struct Toning {
    pub exposure: f64,
    pub curve: Curve,
    pub balance: Option<[f32; 9]>,
}
