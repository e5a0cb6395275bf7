//! The WGSL that is written around an author's function: its structs, settings and bindings, and its entry point.
//!
//! Group 0 holds the uniforms in their slots, then the frame and the two samplers, and then the pass's resources. A
//! pass that draws meshes has the material in group 1.

use crate::check::manifest::LOCATIONS;
use crate::codegen::hooks::hook_types;
use crate::codegen::imports::Piece;
use crate::codegen::interface::Interface;
use crate::codegen::unit::Unit;
use crate::document::built_in::vertex_value;
use crate::document::manifest::{Field, Manifest, Program, Purpose, Schema, SchemaRole, SettingType};
use crate::document::place::{Place, listed};
use crate::document::{Element, Format};
use ludus_core::Result;

pub const FRAME_BINDING: u32 = 8;
pub const FIRST_RESOURCE_BINDING: u32 = 11;
const PRELUDE: &str = include_str!("../../wgsl/pass.wgsl");
const SCREEN: &str = include_str!("../../wgsl/screen.wgsl");
pub const VERTEX: &str = include_str!("../../wgsl/vertex.wgsl");
const MATERIAL: &str = include_str!("../../wgsl/material.wgsl");
const VISIBILITY: &str = include_str!("../../wgsl/visibility.wgsl");
const LIT_TYPES: [&str; 4] = ["SceneVertex", "SurfaceSample", "Coverage", "LitSurface"];

/// A texture or a buffer, as a shader sees it.
#[derive(Clone, Debug)]
pub struct Port {
    pub name: String,
    pub format: Format,
    pub element: Option<Element>,
    /// The struct that a buffer holds, in place of an element.
    pub schema: Option<String>,
    pub is_written: bool,
    pub(crate) place: Place,
}

/// What a program's pass gives it.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// In the order of their bindings.
    pub ports: Vec<Port>,
    /// The colour attachments.
    pub targets: Vec<Port>,
    pub group_size: [u32; 3],
    /// For a pass that draws meshes: the vertex program's output.
    pub varyings: Option<Schema>,
}

impl Port {
    fn texel(&self) -> &'static str {
        if self.format.is_integer() { "u32" } else { "f32" }
    }

    fn declaration(&self) -> String {
        let name = &self.name;
        let element = match self.element.unwrap_or(Element::Vec4u) {
            Element::AtomicU32 if self.is_written => "atomic<u32>".into(),
            Element::AtomicU32 => "u32".into(),
            plain => plain.to_string(),
        };
        let element = self.schema.clone().unwrap_or(element);
        match (self.format, self.is_written) {
            (Format::Bytes, true) => format!("var<storage, read_write> {name}: array<{element}>"),
            (Format::Bytes, false) => format!("var<storage, read> {name}: array<{element}>"),
            (format, true) => format!("var {name}: texture_storage_2d<{}, write>", format.to_string().to_lowercase()),
            (_, false) => format!("var {name}: texture_2d<{}>", self.texel()),
        }
    }
}

fn structure(name: &str, members: impl Iterator<Item = String>) -> String {
    format!("struct {name} {{\n{}}}\n", String::from_iter(members.map(|member| format!("    {member},\n"))))
}

/// Begins a unit with what every pass has, and with its ports.
pub fn declare_pass(unit: &mut Unit, ports: &[Port]) {
    unit.add_fixed(PRELUDE, &unit.place.clone());
    unit.bound.extend(["frame", "linear_sampler", "nearest_sampler"].map(String::from));
    declare_ports(unit, 0, ports);
}

pub fn declare_ports(unit: &mut Unit, group: u32, ports: &[Port]) {
    for (binding, port) in (FIRST_RESOURCE_BINDING..).zip(ports) {
        let repair = "rename the port, whose id is also its name in WGSL";
        unit.generate(&format!("@group({group}) @binding({binding}) {};", port.declaration()), &port.place, repair);
        unit.bound.push(port.name.clone());
        unit.unfiltered.extend((!port.format.blends() && port.format != Format::Bytes).then(|| port.name.clone()));
    }
}

pub fn declare_screen(unit: &mut Unit) {
    unit.add_fixed(SCREEN, &unit.place.clone());
}

/// Everything that a program is compiled from.
pub struct Wrapping<'a> {
    pub manifest: &'a Manifest,
    pub interface: &'a Interface,
    pub program: &'a Program,
    pub place: Place,
    pub pieces: &'a [Piece],
    pub around: &'a Surroundings,
}

impl Wrapping<'_> {
    pub fn mentions(&self, word: &str) -> bool {
        self.pieces.iter().any(|piece| piece.text.contains(word))
    }

    pub fn unit(&self) -> Result<Unit> {
        let Program { id, function, input, output, .. } = self.program;
        let mut unit = Unit::new(id, function, &self.place);
        let (result, entry) = if let Purpose::Hook(hook) = self.program.purpose() {
            let ([_, result], aliases) =
                (hook_types(hook), LIT_TYPES.map(|name| format!("alias {name} = ludus::raster::{name};\n")));
            unit.hook = Some(hook);
            unit.generate(
                &format!("#define_import_path hook::{hook}\n{}", aliases.concat()),
                &self.place,
                "rename whatever has a built-in name",
            );
            (
                result.into(),
                format!("fn ludus_entry(ludus_in: {input}) -> {result} {{\n    return {function}(ludus_in);\n}}"),
            )
        } else {
            declare_pass(&mut unit, &self.around.ports);
            self.declare_schemas(&mut unit, 0, &[self.program]);
            match self.program.purpose() {
                Purpose::MeshVertex => (output.clone(), self.vertex_entry(&mut unit)?),
                Purpose::Compute => (String::new(), self.compute_entry()),
                _ => self.fragment_entry(&mut unit)?,
            }
        };
        self.declare_settings(&mut unit);
        unit.returns_nothing = result.is_empty();
        let arrow = if result.is_empty() { "" } else { " -> " };
        let repair = format!("{} must declare `fn {function}(in: {input}){arrow}{result}`", self.program.source);
        unit.generate(&entry, &self.place.field("function"), &repair);
        unit.include(self.pieces);
        Ok(unit)
    }

    /// A change to a setting leaves the programs that do not name it as they were.
    pub fn declare_settings(&self, unit: &mut Unit) {
        for setting in self.manifest.settings.iter().filter(|setting| self.mentions(&setting.id)) {
            let declaration = match setting.r#type {
                SettingType::Bool => format!("const {}: bool = {};", setting.id, setting.value),
                SettingType::UInt32 => format!("const {}: u32 = {}u;", setting.id, setting.value),
                SettingType::Float32 => {
                    format!("const {}: f32 = {:?};", setting.id, setting.value.as_f64().unwrap_or_default())
                }
            };
            unit.generate(&declaration, &self.place, &format!("rename the setting {}", setting.id));
        }
    }

    fn schema(&self, id: &str) -> impl Iterator<Item = &Field> {
        self.manifest.schemas.iter().find(|schema| schema.id == id).into_iter().flat_map(|schema| &schema.fields)
    }

    pub fn declare_schemas(&self, unit: &mut Unit, group: u32, programs: &[&Program]) {
        let (Program { input, output, .. }, mut bindings) =
            (self.program, Vec::from_iter(programs.iter().flat_map(|it| &it.bindings)));
        bindings.sort_by_key(|it| &it.id);
        bindings.dedup();
        // A file may hold several programs, each with schemas of its own.
        let is_used = |id: &String| {
            id == input || id == output || bindings.iter().any(|it| it.schema == *id) || self.mentions(id)
        };
        for Schema { id, fields, .. } in self.manifest.schemas.iter().filter(|schema| is_used(&schema.id)) {
            unit.generate(
                &structure(id, fields.iter().map(|it| format!("{}: {}", it.id, it.r#type.wgsl()))),
                &self.place,
                "rename the schema",
            );
        }
        for binding in bindings.into_iter().filter(|it| self.interface.block(&it.schema).is_some()) {
            let declaration =
                format!("@group({group}) @binding({}) var<uniform> {}: {};", binding.slot, binding.id, binding.schema);
            unit.generate(&declaration, &self.place.field("bindings"), "rename the binding");
            unit.bound.push(binding.id.clone());
            unit.uniforms.extend(
                self.interface
                    .block(&binding.schema)
                    .map(|block| (binding.id.clone(), self.interface.blocks[block].clone())),
            );
        }
        if self.around.varyings.is_some() {
            let wanted = [
                (VERTEX, true),
                (MATERIAL, self.mentions("material_")),
                (VISIBILITY, self.mentions("visibility") || self.mentions("primitive_index")),
            ];
            for (text, _) in wanted.into_iter().filter(|(_, is_wanted)| *is_wanted) {
                unit.add_fixed(text, &self.place);
            }
        }
    }

    /// The fields of a schema as they pass between the stages, and then the two that the material's textures need.
    fn varyings(&self, schema: &str) -> Result<String> {
        let given =
            Vec::from_iter(self.around.varyings.iter().flat_map(|it| &it.fields).filter(|it| !it.is_position()));
        self.place.field("output").limit("varyings beside the position", given.len(), LOCATIONS as usize - 2)?;
        let free = (0..LOCATIONS).filter(|&location| given.iter().all(|it| it.location != Some(location)));
        let own = self.schema(schema).map(|field| match (field.is_position(), field.location.unwrap_or_default()) {
            (true, _) => format!("@builtin(position) @invariant {}: vec4f", field.id),
            (false, location) => format!(
                "@location({location}){} {}: {}",
                if field.is_flat() { " @interpolate(flat, either)" } else { "" },
                field.id,
                field.r#type.wgsl()
            ),
        });
        let hidden = free
            .zip(["ludus_uvs", "ludus_color"])
            .map(|(location, name)| format!("@location({location}) {name}: vec4f"));
        Ok(structure("LudusVaryings", own.chain(hidden)))
    }

    fn vertex_entry(&self, unit: &mut Unit) -> Result<String> {
        let Program { function, input, output, .. } = self.program;
        unit.generate(&self.varyings(output)?, &self.place.field("output"), "rename the schema's field");
        let value = |field: &Field| {
            format!(
                "{}.{}",
                field.semantic.as_deref().and_then(vertex_value).unwrap_or_default(),
                &"xyzw"[..field.r#type.count()]
            )
        };
        let (given, passed) = (
            listed(self.schema(input).map(value)),
            listed(self.schema(output).map(|field| format!("made.{}", field.id))),
        );
        Ok(format!(
            "fn ludus_call(ludus_in: {input}) -> {output} {{\n    return {function}(ludus_in);\n}}\n\
             @vertex\nfn ludus_vertex(raw: LudusVertex) -> LudusVaryings {{\n    instance = ludus_instance(raw);\n    \
             let made = ludus_call({input}({given}));\n    return LudusVaryings({passed}, raw.uvs, raw.color);\n}}"
        ))
    }

    /// The function's result, and the entry point.
    fn fragment_entry(&self, unit: &mut Unit) -> Result<(String, String)> {
        let (Program { function, input, output, .. }, targets) = (self.program, &self.around.targets);
        let (parameter, argument, setup) = if self.manifest.find_schema(input, SchemaRole::Varying).is_some() {
            unit.generate(&self.varyings(input)?, &self.place.field("input"), "rename the schema's field");
            let setup = if self.mentions("material_") {
                "    ludus_find_material(ludus_in.ludus_uvs, ludus_in.ludus_color);\n"
            } else {
                ""
            };
            (
                "ludus_in: LudusVaryings",
                format!("{input}({})", listed(self.schema(input).map(|field| format!("ludus_in.{}", field.id)))),
                setup,
            )
        } else {
            declare_screen(unit);
            ("@builtin(position) ludus_in: vec4f", "ludus_pixel(ludus_in.xy)".into(), "")
        };
        // A file may hold several programs, of which only one returns this.
        if let Some(first) = targets.first().filter(|_| output == "Targets" || self.mentions("Targets")) {
            let members = targets
                .iter()
                .enumerate()
                .map(|(location, it)| format!("@location({location}) {}: vec4<{}>", it.name, it.texel()));
            unit.generate(
                &structure("Targets", members),
                &first.place,
                "rename the output, whose id is also its name in WGSL",
            );
        }
        let color = if targets.first().is_some_and(|it| it.format.is_integer()) { "vec4u" } else { "vec4f" };
        let (result, declared, verb) = match output.as_str() {
            "Depth" => ("", String::new(), ""),
            "Targets" => ("Targets", " -> Targets".into(), "return "),
            _ => (color, format!(" -> @location(0) {color}"), "return "),
        };
        Ok((
            result.into(),
            format!(
                "@fragment\nfn ludus_fragment({parameter}){declared} {{\n{setup}    {verb}{function}({argument});\n}}"
            ),
        ))
    }

    fn compute_entry(&self) -> String {
        // Threads that share memory wait for each other, so none of them may leave early.
        let guard = if self.mentions("var<workgroup>") { "true" } else { "all(ludus_id < frame.threads)" };
        format!(
            "@compute @workgroup_size({})\nfn ludus_compute(@builtin(global_invocation_id) ludus_id: vec3u, \
             @builtin(workgroup_id) ludus_group: vec3u, @builtin(local_invocation_index) ludus_index: u32) {{\n    \
             if {guard} {{\n        {}(Thread(ludus_id, ludus_group, ludus_index));\n    }}\n}}",
            listed(self.around.group_size),
            self.program.function
        )
    }
}
