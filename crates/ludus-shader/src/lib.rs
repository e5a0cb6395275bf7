//! The shared WGSL library, and its composition into kernels.
//!
//! The library reads the scene through three modules that its user generates: `ludus::features`, the constants that
//! specialise it; `ludus::storage`, the bindings; and `ludus::tables`, the loaders of `ludus::records`. The user
//! also chooses a [`traversal_module`].
//!
//! Internal to Ludus: only the `ludus` crate is a stable library.

mod fault;
pub mod layout;
pub mod own_bsdfs;
mod source;

use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::Traversal;
use naga::valid::Capabilities;
use naga_oil::compose::{ComposableModuleDescriptor, Composer, ComposerError, ImportDefinition, NagaModuleDescriptor};

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Mutex, PoisonError};

pub use fault::{Fault, undecorated};
pub use naga;
pub use source::Source;

/// The named files of each folder.
macro_rules! library {
    ($($folder:literal: $($name:literal)*);* $(;)?) => {
        &[$($(Source { file: concat!($name, ".wgsl"), text: include_str!(concat!("../wgsl/", $folder, "/", $name, ".wgsl")) },)*)*]
    };
}

const LIBRARY: &[Source] = library! {
    "math": "color" "distribution" "frame" "normal" "polygon" "projected" "random" "reservoir" "sphere_map" "warp";
    "scene": "records" "texels" "texture" "vertices";
    "geometry": "candidate" "line" "ray" "surface" "triangle";
    "material": "material" "program" "normal_map" "shading_view";
    "bsdf": "bsdf" "cosine_power" "custom" "dielectric" "fresnel" "layered" "lobe" "microfacet" "multiple_scattering" "opaque" "own_bsdfs" "principled" "rough_solid";
    "light": "environment" "light" "light_tree" "ltc" "luminaire" "polygon_light";
    "integrator": "camera" "film" "pane" "path" "path_log" "path_vertex";
    "wave": "bessel" "cone" "cone_walk" "diffraction" "optical" "polarization" "spectrum";
    "raster": "look" "raster";
};

/// Composers that are not in use, each with a digest of the generated modules that it holds. Making one takes longer
/// than most shaders do, and one that holds the library already compiles an edited kernel alone.
static IDLE: Mutex<Vec<(u64, Composer)>> = Mutex::new(Vec::new());
const MAX_IDLE: usize = 6;

fn composer_for(key: u64) -> Composer {
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(place) = idle.iter().position(|(own, _)| *own == key) {
        return idle.remove(place).1;
    }
    // One that holds few modules has the least to lose.
    let spare = (0..idle.len())
        .min_by_key(|&place| idle[place].1.module_sets.len() > 8)
        .filter(|&place| idle.len() >= MAX_IDLE || idle[place].1.module_sets.len() <= 8);
    let Some((_, mut composer)) = spare.map(|place| idle.remove(place)) else {
        drop(idle);
        return Composer::default().with_capabilities(Capabilities::default() | Capabilities::RAY_QUERY);
    };
    composer.module_sets.clear();
    composer.module_index.clear();
    composer
}

/// The module `ludus::traversal`, of which a kernel links one.
pub fn traversal_module(traversal: Traversal) -> Source<'static> {
    let [bvh, all, native] = *library!["geometry": "traversal_bvh" "traversal_loop" "traversal_native"];
    match traversal {
        Traversal::Loop => all,
        Traversal::Native => native,
        _ => bvh,
    }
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
    try_compose(kernel, generated).map_err(|Fault { file, line, column, message, .. }| {
        let message = format!("cannot compile {}: {file}:{line}:{column}: {message}", kernel.file);
        Error::new(ErrorCode::Device, message, "this is a fault in Ludus; render on the CPU, and please report it")
    })
}

/// As [`compose`], for text that a user wrote.
pub fn try_compose(kernel: Source, generated: &[Source]) -> Result<naga::Module, Fault> {
    // A generated module takes the place of the library's own.
    let modules = Vec::from_iter(generated.iter().chain(LIBRARY).copied());
    let key = BuildHasherDefault::<DefaultHasher>::default()
        .hash_one(Vec::from_iter(generated.iter().map(|source| source.text)));
    let mut composer = composer_for(key);
    let composed = link(&mut composer, kernel, &modules, &[]);
    let outcome = composed.map_err(|error| Fault::new(&error, &composer, modules.into_iter().chain([kernel])));
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).push((key, composer));
    outcome
}

/// For build scripts: links a kernel, and hands the module to `work`, which may find fault with a span of it.
///
/// The module also holds the `exports`, which are paths such as `ludus::bsdf::sample_bsdf`.
pub fn compose_for<T>(
    kernel: Source,
    generated: &[Source],
    exports: &[&str],
    work: impl FnOnce(&naga::Module) -> Result<T, (naga::Span, String)>,
) -> Result<T, Fault> {
    let (modules, mut composer) = (Vec::from_iter(generated.iter().chain(LIBRARY).copied()), Composer::default());
    let sources = || modules.iter().copied().chain([kernel]);
    let module = link(&mut composer, kernel, &modules, exports).map_err(|it| Fault::new(&it, &composer, sources()))?;
    work(&module).map_err(|(span, message)| {
        // Only naga_oil's own errors say where a file's text begins in its spans, so the file is made to have one.
        let path = composer.module_index.get(&fault::module_of(span)).map(String::as_str);
        let (owner, mut composer) =
            (sources().find(|it| it.import_path() == path).unwrap_or(kernel), Composer::default());
        let broken = Source { text: &format!("{}\n!", owner.text), ..owner };
        let (kernel, modules) = (if path.is_some() { kernel } else { broken }, [&[broken], &modules[..]].concat());
        match link(&mut composer, kernel, &modules, exports) {
            Err(error) => Fault::at(&error, &composer, [owner].into_iter(), span, &message),
            Ok(_) => Fault { file: owner.file.into(), line: 1, column: 1, length: 0, message },
        }
    })
}

fn link(
    composer: &mut Composer,
    kernel: Source,
    modules: &[Source],
    exports: &[&str],
) -> Result<naga::Module, Box<ComposerError>> {
    add_imports(composer, Source { text: &exports.join(" "), ..kernel }, modules)?;
    add_imports(composer, kernel, modules)?;
    let items = exports.iter().filter_map(|path| path.rsplit_once("::"));
    let additional_imports = &Vec::from_iter(
        items.map(|(module, item)| ImportDefinition { import: module.into(), items: vec![item.into()] }),
    );
    let (source, file_path) = (kernel.text, kernel.file);
    Ok(composer.make_naga_module(NagaModuleDescriptor {
        source,
        file_path,
        additional_imports,
        ..Default::default()
    })?)
}

/// Adds the modules that `user` needs, each after those that it needs itself.
fn add_imports(composer: &mut Composer, user: Source, modules: &[Source]) -> Result<(), Box<ComposerError>> {
    for path in user.named_modules() {
        if let Some(&source) = modules.iter().find(|module| module.import_path() == Some(path))
            && source.text != user.text
            && !composer.contains_module(path)
        {
            add_imports(composer, source, modules)?;
            let descriptor =
                ComposableModuleDescriptor { source: source.text, file_path: source.file, ..Default::default() };
            composer.add_composable_module(descriptor)?;
        }
    }
    Ok(())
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
