//! Render graphs: opening them, watching their files, and testing what they compute.

#[cfg(feature = "graph")]
pub mod check;
#[cfg(feature = "graph")]
mod debugging;
#[cfg(feature = "graph")]
pub mod preparers;
#[cfg(feature = "graph")]
pub mod reference;
#[cfg(not(target_family = "wasm"))]
pub mod watcher;

use crate::{Error, ErrorCode, Result};
use ludus_graph::package::{Choices, Package, emit, open, runtime_file};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A render graph in one of its configurations, checked and ready to run. It never changes, and cloning it is
/// cheap. `docs/graphs.md` introduces graphs.
#[derive(Clone, Debug)]
pub struct Graph(pub(crate) Arc<Package>, #[cfg(feature = "graph")] pub(crate) ludus_graph_gpu::Preparers);

/// What to choose when a graph is opened. Start from [`GraphOptions::default`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphOptions {
    /// With `None`, the graph's default, or the one that its package was cooked with.
    pub configuration: Option<String>,
    /// Names with their values, as `--set` takes them: a setting, an option of the configuration, or the default of a
    /// uniform as `SCHEMA.FIELD`.
    pub values: Vec<(String, String)>,
    /// The folder that the graph's paths start from, and may not leave. With `None`, it is the graph's own.
    pub root: Option<PathBuf>,
}

/// What a graph needs of a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphRenderer {
    /// It traces no rays.
    Raster,
    /// It traces rays with ordinary compute shaders.
    ComputeRayTracing,
    /// It needs the adapter's own ray queries.
    HardwareRayTracing,
}

impl GraphOptions {
    pub(crate) fn choices(&self) -> Choices {
        Choices { configuration: self.configuration.clone(), values: self.values.clone() }
    }
}

/// Two graphs are equal if one is a clone of the other.
impl PartialEq for Graph {
    fn eq(&self, other: &Self) -> bool {
        #[cfg(feature = "graph")]
        if !self.1.0.values().map(|it| Arc::as_ptr(it).addr()).eq(other.1.0.values().map(|it| Arc::as_ptr(it).addr())) {
            return false;
        }
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Graph {
    pub(crate) fn new(package: Arc<Package>) -> Self {
        Self(
            package,
            #[cfg(feature = "graph")]
            preparers::built_in_preparers(),
        )
    }

    pub(crate) fn checked(package: Result<Package>) -> Result<Self> {
        package.and_then(|package| package.check().map(|()| Self::new(package.into())))
    }

    /// Opens a `.lurender.json`, a `.lushader.json`, their folder, a build's folder or a `.lurgrt`, and compiles its
    /// shaders to check them. [`Error::diagnostics`] lists the mistakes.
    pub fn open(path: impl AsRef<Path>, options: &GraphOptions) -> Result<Self> {
        Self::checked(open::open(path.as_ref(), options.root.as_deref(), &options.choices()).0)
    }

    /// One of those that `ludus render-graph templates` lists.
    pub fn template(name: &str, options: &GraphOptions) -> Result<Self> {
        Self::checked(Package::template(name, &options.choices()))
    }

    /// Reads the bytes of a `.lurgrt`, or the `PACKAGE` of emitted Rust.
    pub fn from_bytes(bytes: &[u8], options: &GraphOptions) -> Result<Self> {
        Self::checked(
            runtime_file::decode(bytes, "package", &options.choices()).map(|it| it.beside(options.root.as_deref())),
        )
    }

    /// The bytes of a `.lurgrt`.
    pub fn to_bytes(&self) -> Vec<u8> {
        runtime_file::encode(&self.0)
    }

    /// Equal for graphs that take the same uniforms and vertices, so that one can replace the other while it runs.
    pub fn interface_identity(&self) -> &str {
        &self.0.interface.identity
    }

    /// Every number of its uniforms: by schema in the order of their ids, and then by field.
    pub fn uniform_defaults(&self) -> &[f32] {
        &self.0.interface.defaults
    }

    /// The paths of its active cameras' nodes, in the order that a frame takes them.
    pub fn cameras(&self) -> impl Iterator<Item = &str> {
        self.0.plan.cameras.iter().map(|camera| camera.id.as_str())
    }

    /// Whether and how it traces rays.
    pub fn renderer(&self) -> GraphRenderer {
        match self.0.traces() {
            [_, true] => GraphRenderer::HardwareRayTracing,
            [true, _] => GraphRenderer::ComputeRayTracing,
            _ => GraphRenderer::Raster,
        }
    }

    /// Whether it has a Denoise node.
    pub fn denoises(&self) -> bool {
        self.0.plan.denoises()
    }

    /// The built-in scene that its manifest names as its example, for [`load`](crate::load).
    pub fn example_scene(&self) -> Option<&str> {
        self.0.manifest.example_scene.as_deref()
    }

    /// The paths of its Export and Present nodes.
    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.0.plan.roots.iter().map(|root| root.id.as_str())
    }
}

/// For a `build.rs`: checks a graph, and writes it to `$OUT_DIR/NAME.rs` as a module with its bytes and a struct for
/// each uniform. Cargo runs the script again when any of the graph's files changes.
pub fn emit_graph(path: impl AsRef<Path>, options: &GraphOptions, name: &str) -> Result<()> {
    let folder = std::env::var_os("OUT_DIR").ok_or_else(|| {
        Error::new(
            ErrorCode::InvalidSettings,
            "OUT_DIR is not set",
            "call this from a build.rs, or run `ludus render-graph emit-runtime`",
        )
    })?;
    let (package, snapshot) = open::open(path.as_ref(), options.root.as_deref(), &options.choices());
    snapshot.paths().iter().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
    let text = emit::module(&Graph::checked(package)?.0, name)?;
    ludus_core::whole_file::write(&Path::new(&folder).join(format!("{name}.rs")), text.as_bytes())
}
