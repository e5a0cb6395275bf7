//! One shader as the compiler gets it: generated declarations, a wrapper, and then the author's files. Every line
//! remembers where it came from, so that a mistake is put at its author's own line, or at the record that caused it.

use crate::codegen::hooks::hook_caller;
use crate::codegen::imports::Piece;
use crate::codegen::interface::Block;
use crate::codegen::scene_api;
use crate::document::Traversal;
use crate::document::json::digest;
use crate::document::place::Place;
use ludus_core::ErrorCode::RenderGraphShader;
use ludus_core::{Diagnostic, Result};
use ludus_shader::naga::{self, valid};
use ludus_shader::{Fault, Source, UsersShader, without_comments};
use serde_json::{Value, json};
use std::cell::LazyCell;
use std::sync::{LazyLock, OnceLock};

const FILE: &str = "wrapper.wgsl";
/// The repair of a fault in text that takes no name from the graph.
pub(crate) const RENAME: &str = "rename whatever has a built-in name";

static COMPILER: LazyLock<String> = LazyLock::new(|| {
    digest(String::from_iter(
        ludus_shader::library_texts().chain(scene_api::MODULES.map(|it| it.text)).chain([env!("CARGO_PKG_VERSION")]),
    ))
});

#[derive(Clone, Debug)]
enum Origin {
    Authored(String),
    /// The record that it was written from, and how to repair that.
    Generated(Box<Place>, String),
    /// Ludus's own text, in which no name comes from the graph, with the record that asked for it.
    Fixed(Box<Place>),
}

#[derive(Clone, Debug, Default)]
pub struct Unit {
    pub program: String,
    pub text: String,
    /// For a function of the raster renderer: the module that this takes the place of.
    pub hook: Option<&'static str>,
    /// For a ray pass, which is compiled with a scene's own modules.
    pub traversal: Option<Traversal>,
    pub(crate) payload_bytes: u32,
    /// The buffers whose indices a ray pass checks.
    pub buffers: Vec<String>,
    /// Whether the pass has no camera.
    pub(crate) is_blind: bool,
    pub(crate) place: Place,
    pub(crate) function: String,
    /// The author's other functions that generated text calls.
    pub(crate) callbacks: Vec<String>,
    pub(crate) returns_nothing: bool,
    /// The globals that were generated.
    pub(crate) bound: Vec<String>,
    /// Textures that no sampler can blend.
    pub(crate) unfiltered: Vec<String>,
    pub(crate) uniforms: Vec<(String, Block)>,
    /// With the line at which each begins.
    origins: Vec<(u32, Origin)>,
    lines: u32,
    /// The bindings of the output buffers that it also reads, once it has been compiled.
    read_outputs: OnceLock<Vec<u32>>,
}

impl Unit {
    pub(crate) fn new(program: &str, function: &str, place: &Place) -> Self {
        Self { program: program.into(), function: function.into(), place: place.clone(), ..Self::default() }
    }

    fn push(&mut self, text: &str, origin: Origin) {
        self.origins.push((self.lines + 1, origin));
        for line in text.lines() {
            self.text.extend([line, "\n"]);
            self.lines += 1;
        }
    }

    pub(crate) fn generate(&mut self, text: &str, cause: &Place, repair: &str) {
        self.push(text, Origin::Generated(cause.clone().into(), repair.into()));
    }

    pub(crate) fn add_fixed(&mut self, text: &str, cause: &Place) {
        self.push(text, Origin::Fixed(cause.clone().into()));
    }

    /// An author's `fn distance` must not take the place of WGSL's in the text that Ludus adds.
    fn shadows(&self, name: &str, lines: [u32; 2]) -> bool {
        let [used, declared] = lines.map(|line| self.origins.partition_point(|(first, _)| *first <= line) - 1);
        match (&self.origins[used].1, &self.origins[declared].1) {
            (Origin::Fixed(_), _) => used == declared,
            (Origin::Generated(..), Origin::Authored(_)) => {
                name == self.function || self.callbacks.iter().any(|it| it == name)
            }
            _ => true,
        }
    }

    pub(crate) fn include(&mut self, pieces: &[Piece]) {
        pieces.iter().for_each(|piece| self.push(&piece.text, Origin::Authored(piece.file.clone())));
    }

    pub fn is_built_in(&self) -> bool {
        self.function.is_empty()
    }

    /// Equal for units that compile to the same.
    pub fn key(&self) -> String {
        digest(format!(
            "{}\n{}\n{:?}\n{}",
            *COMPILER,
            self.program,
            (&self.unfiltered, self.payload_bytes, self.is_blind),
            self.text
        ))
    }

    /// The module, and its reflection. A hook is compiled within a shader that only calls it.
    pub fn compile(&self) -> Result<(naga::Module, Value)> {
        self.compile_for(&scene_api::STAND_INS)
    }

    pub(crate) fn compose(&self, scene: &[Source]) -> Result<naga::Module> {
        let own = Source { file: FILE, text: &self.text };
        let traversal = self.traversal.map(|traversal| {
            ludus_shader::traversal_module(match traversal {
                Traversal::ComputeBvh => ludus_scene::Traversal::Bvh,
                Traversal::NativeQuery => ludus_scene::Traversal::Native,
                Traversal::TriangleLoop | Traversal::Custom => ludus_scene::Traversal::Loop,
            })
        });
        let modules = Vec::from_iter(
            traversal.into_iter().flat_map(|traversal| [&scene_api::MODULES, scene, &[traversal]].concat()),
        );
        let (caller, shadows) = (self.hook.map(hook_caller), |name: &str, lines| self.shadows(name, lines));
        let caller = caller.as_deref().map(|text| Source { file: "caller.wgsl", text });
        let composed = UsersShader { source: own, caller, shadows: Some(&shadows) }.compose(&modules);
        Ok(composed.map_err(|fault| self.mapped(self.unfinished_before(&fault).unwrap_or(fault)))?)
    }

    /// `scene` has the modules that a scene generates.
    pub fn compile_for(&self, scene: &[Source]) -> Result<(naga::Module, Value)> {
        let mut module = self.compose(scene)?;
        let reflection = self.reflect(&module)?;
        crate::codegen::overrun::guard(&mut module, &self.buffers);
        crate::codegen::part_pointers::pass_whole_variables(&mut module);
        naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
        if self.is_blind && module.functions.iter().any(|(_, it)| it.name.as_deref() == Some("ludus_unproject")) {
            return Err(self
                .at_words(&["_at("], "this needs a camera, and the pass has none".into(), "give the pass a View input")
                .into());
        }
        self.read_outputs.get_or_init(|| self.find_read_outputs(&module));
        Ok((module, reflection))
    }

    /// Whether it reads the output at a binding, and does not only write it.
    pub(crate) fn reads_output(&self, binding: u32) -> bool {
        let known = self.read_outputs.get().or_else(|| self.compile().ok().and(self.read_outputs.get()));
        known.is_none_or(|bindings| bindings.contains(&binding))
    }

    fn find_read_outputs(&self, module: &naga::Module) -> Vec<u32> {
        let info = LazyCell::new(|| {
            valid::Validator::new(valid::ValidationFlags::empty(), valid::Capabilities::all()).validate(module).ok()
        });
        let read_outputs = module.global_variables.iter().filter(|(handle, global)| {
            matches!(global.space, naga::AddressSpace::Storage { access } if access.contains(naga::StorageAccess::STORE))
                && global.name.as_ref().is_some_and(|name| self.bound.contains(name))
                && info.as_ref().is_none_or(|info| info.get_entry_point(0)[*handle].contains(valid::GlobalUse::READ))
        });
        read_outputs.filter_map(|(_, global)| Some(global.binding.as_ref()?.binding)).collect()
    }

    /// A declaration that one file leaves unfinished makes the compiler stumble only in the next, or at the end of them all.
    fn unfinished_before(&self, fault: &Fault) -> Option<Fault> {
        let starts = self.origins.iter().map(|(first, _)| *first as usize - 1).chain([self.lines as usize]);
        let (is_at_end, lines) = (fault.message.ends_with("found \"\""), Vec::from_iter(self.text.lines()));
        let files = starts.clone().zip(starts.skip(1)).filter(|_| fault.file == FILE);
        files.take_while(|&(_, end)| is_at_end || end < fault.line as usize).find_map(|(start, end)| {
            let found = Fault::unfinished(Source { file: FILE, text: &lines[start..end].join("\n") })?;
            Some(Fault { line: found.line + start as u32, ..found })
        })
    }

    fn mapped(&self, Fault { file, line, column, length, message }: Fault) -> Diagnostic {
        let program = Some(self.program.clone());
        match self.origins.iter().rev().find(|(first, _)| *first <= line).filter(|_| file == FILE) {
            Some((first, Origin::Authored(name))) => {
                let place = Place::named(name).with(|it| {
                    // A file that ends too early is at fault just past its last line.
                    (it.line, it.column, it.length, it.program) =
                        (Some(line.min(self.lines) - first + 1), Some(column), Some(length), program);
                });
                let faulty =
                    self.text.lines().nth(line as usize - 1).unwrap_or_default().chars().skip(column as usize - 1);
                let advice = self.traversal.and_then(|_| scene_api::advice(&String::from_iter(faulty), &message));
                let general = "correct the WGSL here; if it is right for another pass, move it to a file of its own, since each pass compiles whole files";
                place.fault(RenderGraphShader, message, advice.as_deref().unwrap_or(general))
            }
            Some((_, origin @ (Origin::Generated(place, _) | Origin::Fixed(place)))) => {
                let repair = if let Origin::Generated(_, repair) = origin { repair } else { RENAME };
                place.clone().with(|it| (it.program, it.generated) = (program, Some(FILE))).fault(
                    RenderGraphShader,
                    message,
                    repair,
                )
            }
            None => self.place.fault(RenderGraphShader, message, "correct the program's WGSL"),
        }
    }

    /// A fault at the last authored line that holds all of some words.
    fn at_words(&self, words: &[&str], message: String, repair: &str) -> Diagnostic {
        let (code, has_all) = (without_comments(&self.text), |line: &str| words.iter().all(|word| line.contains(word)));
        let lines = (1..).zip(code.lines().zip(self.text.lines()));
        let (line, (code, text)) = lines.filter(|(_, (code, _))| has_all(code)).last().unwrap_or_default();
        let column = text[..code.find(words[0]).unwrap_or(0)].chars().count() as u32 + 1;
        let mut fault =
            self.mapped(Fault { file: FILE.into(), line, column, length: words[0].chars().count() as u32, message });
        fault.repair = repair.into();
        fault
    }

    /// Checks what the compiler found against what the manifest and the graph declare.
    fn reflect(&self, module: &naga::Module) -> Result<Value> {
        let plain = |name: &Option<String>| ludus_shader::undecorated(name.as_deref().unwrap_or_default());
        let payload = ludus_shader::struct_layout(module, "ScenePayload").map(|(_, bytes)| bytes);
        if let Some(bytes) = payload.filter(|bytes| self.traversal.is_some() && *bytes > self.payload_bytes) {
            let message = format!("the payload has {bytes} bytes, and may have {}", self.payload_bytes);
            return Err(self
                .at_words(&["ScenePayload", "struct"], message, "make it smaller, or raise local_payload_bytes")
                .into());
        }
        if self.returns_nothing
            && module.functions.iter().any(|(_, it)| plain(&it.name) == self.function && it.result.is_some())
        {
            let message = format!("`{}` returns a value that nothing would take", self.function);
            return Err(self
                .at_words(&[&self.function, "fn"], message, "return nothing, or change the program's output")
                .into());
        }
        let mut bindings = Vec::new();
        for (_, global) in module.global_variables.iter() {
            let (Some(binding), name) = (&global.binding, plain(&global.name)) else { continue };
            let is_library = self.hook.is_none() && global.name.as_ref() != Some(&name);
            if !is_library && !self.bound.contains(&name) {
                let repair =
                    "remove it: uniforms are declared in the manifest, and textures and buffers as the node's ports";
                return Err(self
                    .at_words(&[&name, "var"], format!("`{name}` is a binding that nothing provides"), repair)
                    .into());
            }
            let offsets = match &module.types[global.ty].inner {
                naga::TypeInner::Struct { members, .. } => Vec::from_iter(members.iter().map(|it| it.offset as usize)),
                _ => Vec::new(),
            };
            if self
                .uniforms
                .iter()
                .any(|(id, block)| *id == name && !block.members.iter().map(|it| it.offset).eq(offsets.iter().copied()))
            {
                return Err(self
                    .place
                    .fault(
                        RenderGraphShader,
                        format_args!("the shader lays `{name}` out otherwise than the host"),
                        "please report this",
                    )
                    .into());
            }
            bindings
                .push(json!({ "name": name, "group": binding.group, "binding": binding.binding, "offsets": offsets }));
        }
        if !self.unfiltered.is_empty() {
            let info = valid::Validator::new(valid::ValidationFlags::empty(), valid::Capabilities::all())
                .validate(module)
                .ok();
            let pairs = info.iter().flat_map(|info| {
                (0..module.entry_points.len()).flat_map(|index| &info.get_entry_point(index).sampling_set)
            });
            let names = pairs.map(|pair| [pair.image, pair.sampler].map(|it| plain(&module.global_variables[it].name)));
            if let Some([name, _]) =
                names.filter(|[image, sampler]| self.unfiltered.contains(image) && sampler == "linear_sampler").min()
            {
                let repair = "use nearest_sampler or textureLoad, or the format RGBA16Float";
                return Err(self
                    .at_words(
                        &[&name, "linear_sampler"],
                        format!("not every GPU can blend the texels of `{name}`"),
                        repair,
                    )
                    .into());
            }
        }
        Ok(
            json!({ "program": self.program, "entry_points": Vec::from_iter(module.entry_points.iter().map(|it| &it.name)), "bindings": bindings }),
        )
    }
}
