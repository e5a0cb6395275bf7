//! The shared WGSL library, and its composition into kernels.
//!
//! The library reads the scene through two modules that its user generates: `ludus::features`, the constants that
//! specialise it, and `ludus::storage`, the bindings. The user also chooses a [`traversal_module`], and may specialise
//! [`tables`] and [`kinds`].
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod fault;
pub mod kinds;
pub mod layout;
mod link;
mod outline;
pub mod own_bsdfs;
mod source;
pub mod tables;

use link::{Job, Linked};
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::Traversal;
use std::sync::LazyLock;

pub use fault::Fault;
pub use link::{Shadows, undecorated};
pub use naga;
pub use outline::without_comments;
pub use source::Source;

/// The named files of each folder.
macro_rules! library {
    ($($folder:literal: $($name:literal)*);* $(;)?) => {
        &[$($(Source { file: concat!($name, ".wgsl"), text: include_str!(concat!("../wgsl/", $folder, "/", $name, ".wgsl")) },)*)*]
    };
}

const RECORDS: Source = library!["scene": "records"][0];

const FILES: &[Source] = library! {
    "math": "color" "distribution" "frame" "normal" "polygon" "projected" "random" "reservoir" "sphere_map" "student" "tone_curves" "warp";
    "scene": "texels" "texture" "vertices";
    "geometry": "candidate" "line" "links" "nodes" "ray" "surface" "triangle" "walk_bvh";
    "material": "emission" "inputs" "material" "program" "normal_map" "shading_view";
    "bsdf": "boundary" "bsdf" "fresnel" "glossy" "layered" "lobe" "microfacet" "multiple_scattering" "own_bsdfs" "rough_solid";
    "medium": "absorption";
    "light": "environment" "light" "light_selection" "light_tree" "ltc" "luminaire" "polygon_light" "sun";
    "caustic": "bend" "caustic_query" "caustic_search" "caustic_seeds" "chain";
    "guide": "effort" "guide_cells" "guide_lights" "guide_lobes" "guide_records" "guide_storage";
    "integrator": "camera" "connection" "film" "matte" "pane" "pass_sums" "passes" "path" "path_log" "path_state" "path_vertex" "sighting" "visibility" "whole_path";
    "wave": "bessel" "cone" "cone_walk" "diffraction" "optical" "polarization" "spectrum";
    "raster": "look" "raster";
};

/// The files, and the generated modules as they are for a scene that has everything.
static LIBRARY: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let generated = [("tables", tables::module(&|_| None)), ("kinds", kinds::module(u32::MAX, &|_| None))];
    let written = FILES.iter().copied().chain([RECORDS]).chain(kinds::KINDS.iter().map(|kind| kind.source));
    written.chain(generated.map(|(file, text)| Source { file, text: text.leak() })).collect()
});

/// The module `ludus::traversal`, of which a kernel links one.
pub fn traversal_module(traversal: Traversal) -> Source<'static> {
    let [bvh, all, native] = *library!["geometry": "traversal_bvh" "traversal_loop" "traversal_native"];
    match traversal {
        Traversal::Loop => all,
        Traversal::Native => native,
        _ => bvh,
    }
}

/// The module `ludus::walk` that goes with a traversal. The library's own is that of the BVH.
pub fn walk_module(traversal: Traversal) -> Source<'static> {
    library!["geometry": "walk_bvh" "walk_at_once"]
        [usize::from(matches!(traversal, Traversal::Loop | Traversal::Native))]
}

/// The module `ludus::resampling`, of which a path tracer's kernel links one.
pub fn resampling_module(resamples: bool) -> Source<'static> {
    let [none, resampling] = *library!["light": "no_resampling" "resampling"];
    if resamples { resampling } else { none }
}

/// The module `ludus::shadow`, of which a path tracer's kernel links one.
pub fn shadow_module(is_optical: bool) -> Source<'static> {
    library!["integrator": "shadow_geometric"; "wave": "shadow_optical"][usize::from(is_optical)]
}

/// One of the library's files.
pub fn library_source(file: &str) -> Option<Source<'static>> {
    LIBRARY.iter().copied().find(|source| source.file == file)
}

/// Changes with any text of the library.
pub fn library_texts() -> impl Iterator<Item = &'static str> {
    LIBRARY.iter().map(|source| source.text)
}

/// Links one of Ludus's own kernels with what it imports from the library and from `generated`, and validates it.
pub fn compose(kernel: Source, generated: &[Source]) -> Result<naga::Module> {
    compose_for(kernel, generated, &[], Ok).map_err(|Fault { file, line, column, message, .. }| {
        let message = format!("cannot compile {}: {file}:{line}:{column}: {message}", kernel.file);
        Error::new(ErrorCode::Device, message, "this is a fault in Ludus; render on the CPU, and please report it")
    })
}

/// Text that a user wrote, with what Ludus has generated around it.
#[derive(Clone, Copy)]
pub struct UsersShader<'a> {
    pub source: Source<'a>,
    /// If the source is a module: a kernel that calls it. All of the module is compiled, and not only what that reaches.
    pub caller: Option<Source<'a>>,
    pub shadows: Option<Shadows<'a>>,
}

impl UsersShader<'_> {
    /// As [`compose`], but a fault is the user's.
    pub fn compose(self, generated: &[Source]) -> Result<naga::Module, Fault> {
        let (kernel, whole_module) = (self.caller.unwrap_or(self.source), self.caller.and(Some(self.source)));
        let modules = &with_library(generated);
        Linked::new(Job { kernel, modules, whole_module, exports: &[], shadows: self.shadows })?.compile()
    }
}

/// Links a kernel, and hands the module to `work`, which may find fault with a span of it.
///
/// The module also holds the `exports`, which are paths such as `ludus::bsdf::sample_bsdf`.
pub fn compose_for<T>(
    kernel: Source,
    generated: &[Source],
    exports: &[&str],
    work: impl FnOnce(naga::Module) -> Result<T, (naga::Span, String)>,
) -> Result<T, Fault> {
    let modules = with_library(generated);
    let linked = Linked::new(Job { kernel, modules: &modules, whole_module: None, exports, shadows: None })?;
    work(linked.compile()?).map_err(|(span, message)| linked.fault_at(span, &message))
}

/// A generated module comes first, and so takes the place of the library's own.
fn with_library<'a>(generated: &[Source<'a>]) -> Vec<Source<'a>> {
    generated.iter().chain(&*LIBRARY).copied().collect()
}

/// The name and offset of each field of a struct in a composed module, and the struct's size.
pub fn struct_layout(module: &naga::Module, name: &str) -> Option<(Vec<(String, u32)>, u32)> {
    module.types.iter().find_map(|(_, ty)| {
        let is_named = undecorated(ty.name.as_ref()?) == name;
        let naga::TypeInner::Struct { members, span } = &ty.inner else { return None };
        let fields = members.iter().map(|member| (member.name.clone().unwrap_or_default(), member.offset));
        is_named.then(|| (fields.collect(), *span))
    })
}
