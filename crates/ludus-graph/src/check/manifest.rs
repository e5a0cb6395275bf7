//! Reading a manifest, and the rules that need no graph.

use crate::document::built_in::{BUILT_IN_NAMES, vertex_value};
use crate::document::manifest::*;
use crate::document::place::{Faults, Place, listed};
use crate::document::{Family, Format, Mode, Stage, Topology, json};
use ludus_core::ErrorCode::{self, *};
use ludus_core::Result;
use std::sync::Arc;

const MAX_SCHEMAS: usize = 64;
const MAX_FIELDS: usize = 16;
const MAX_SETTINGS: usize = 128;
const MAX_PROGRAMS: usize = 1024;
const MAX_QUERIES: u32 = 4096;
const MAX_RECIPES: usize = 64;
pub const UNIFORM_SLOTS: u32 = 8;
pub const LOCATIONS: u32 = 16;

pub fn read_manifest(name: &str, text: &Arc<str>) -> Result<Manifest> {
    let (file, value, mut faults) = (Place::file(name, text), json::parse(name, text)?, Faults::default());
    json::version(&file, &value, VERSION)?;
    let manifest: Option<Manifest> = json::typed(&file, &value, &mut faults);
    faults.finish()?;
    let manifest = manifest.expect("a record that cannot be read is a fault");
    let Manifest { schemas, programs, techniques, settings, budgets, .. } = &manifest;
    file.at("schemas").limit("schemas", schemas.len(), MAX_SCHEMAS)?;
    file.at("settings").limit("settings", settings.len(), MAX_SETTINGS)?;
    file.at("programs").limit("programs", programs.len(), MAX_PROGRAMS)?;
    file.at("techniques").limit("recipes", techniques.iter().map(|it| it.recipes.len().max(1)).sum(), MAX_RECIPES)?;
    budget(&file, "programs", "programs", programs.len(), budgets.programs)?;
    budget(&file, "configurations", "techniques", techniques.len(), budgets.configurations)?;
    if manifest.example_scene.as_ref().is_some_and(|it| !it.starts_with("builtin:")) {
        let place = file.field("example_scene");
        return Err(place
            .fault(RenderGraphSchema, "the example is no built-in scene", "name one, such as builtin:plates")
            .into());
    }
    let mut rules = Rules { manifest: &manifest, faults };
    rules.all(&file);
    rules.faults.finish().map(|()| manifest)
}

pub fn budget(file: &Place, field: &str, what: &str, count: usize, budget: u32) -> Result<()> {
    if count <= budget as usize {
        return Ok(());
    }
    let (place, repair) = (file.field(&format!("budgets.{field}")), format!("raise budgets.{field} to {count}"));
    Err(place
        .fault(RenderGraphCapacity, format_args!("there are more {what} than their budget"), repair)
        .values(format_args!("at most {budget}"), count)
        .into())
}

pub fn program_place(file: &Place, index: usize, program: &Program) -> Place {
    file.at(format_args!("programs/{index}")).with(|it| it.program = Some(program.id.clone()))
}

/// Why a fragment program cannot follow a vertex program, if it cannot.
pub fn broken_link(manifest: &Manifest, vertex: &Program, fragment: &Program) -> Option<String> {
    let [given, taken] = [&vertex.output, &fragment.input].map(|id| manifest.find_schema(id, SchemaRole::Varying));
    let shape = |field: &Field| (field.location, field.r#type, field.is_flat(), field.is_position());
    let is_given = |field: &&Field| {
        field.is_position() || given.iter().flat_map(|it| &it.fields).any(|it| shape(it) == shape(field))
    };
    if let Some(field) = taken?.fields.iter().find(|field| !is_given(field)) {
        return Some(format!(
            "{} puts out nothing with the location, type and interpolation of {}.{}",
            vertex.id, fragment.input, field.id
        ));
    }
    let clashes =
        |own: &&Binding| vertex.bindings.iter().any(|other| other.slot == own.slot && other.schema != own.schema);
    fragment
        .bindings
        .iter()
        .find(clashes)
        .map(|it| format!("{} and {} bind different schemas to slot {}", vertex.id, fragment.id, it.slot))
}

struct Rules<'a> {
    manifest: &'a Manifest,
    faults: Faults,
}

impl Rules<'_> {
    fn require(
        &mut self,
        holds: bool,
        (place, code): (&Place, ErrorCode),
        message: impl std::fmt::Display,
        repair: &str,
    ) -> bool {
        self.faults.require(holds, || place.fault(code, message, repair))
    }

    /// Requires ids that WGSL and Rust can spell, and that are distinct. `place` is that of their list.
    fn names<'a>(&mut self, place: &Place, ids: impl Iterator<Item = &'a String> + Clone) {
        self.faults.identities(place, ids.clone());
        for (index, id) in ids.enumerate() {
            let is_free = !id.contains('-')
                && !id.to_lowercase().starts_with("ludus")
                && !ludus_shader::naga::keywords::wgsl::RESERVED.contains(&id.as_str());
            let repair = "use letters, digits and _, and no word that WGSL keeps for itself";
            self.require(
                is_free,
                (&place.at(format_args!("{index}/id")), RenderGraphSchema),
                format_args!("\"{id}\" cannot be a name in a shader"),
                repair,
            );
        }
    }

    fn all(&mut self, file: &Place) {
        let Manifest { id, profiles, schemas, programs, techniques, settings, .. } = self.manifest;
        self.faults.identity(id, || file.at("id"));
        let are_distinct = (0..profiles.len()).all(|index| !profiles[..index].contains(&profiles[index]));
        self.require(
            are_distinct && !profiles.is_empty(),
            (&file.at("profiles"), RenderGraphSchema),
            "the profiles are none, or repeat",
            "use [\"wgsl\"]",
        );
        self.names(&file.at("schemas"), schemas.iter().map(|it| &it.id));
        self.names(&file.at("settings"), settings.iter().map(|it| &it.id));
        self.faults.identities(&file.at("programs"), programs.iter().map(|it| &it.id));
        schemas.iter().enumerate().for_each(|(index, it)| self.schema(it, &file.at(format_args!("schemas/{index}"))));
        for (index, setting) in settings.iter().enumerate() {
            let is_sound = setting.admits(&setting.value) && (1..=128).contains(&setting.label.chars().count());
            let repair = "give it a label, and a value of its type; a number needs minimum <= value <= maximum, within a million of zero";
            let place = file.at(format_args!("settings/{index}"));
            self.require(
                is_sound,
                (&place, RenderGraphSchema),
                format_args!("the setting {} = {} is out of its range, or not well formed", setting.id, setting.value),
                repair,
            );
        }
        programs.iter().enumerate().for_each(|(index, it)| self.program(it, &program_place(file, index, it)));
        for (index, technique) in techniques.iter().enumerate() {
            let (place, is_first) = (
                file.at(format_args!("techniques/{index}")),
                techniques[..index].iter().all(|it| it.id != technique.id),
            );
            self.require(
                is_first,
                (&place.at("id"), RenderGraphDuplicateIdentity),
                format_args!("the id \"{}\" is used twice", technique.id),
                "rename one",
            );
            self.technique(technique, &place);
        }
        self.masking(file);
    }

    fn schema(&mut self, Schema { id, role, fields }: &Schema, place: &Place) {
        let list = place.at("fields");
        if self.faults.take(list.limit("fields", fields.len(), MAX_FIELDS)).is_none() {
            return;
        }
        self.require(
            !BUILT_IN_NAMES.contains(&id.as_str()),
            (&place.at("id"), RenderGraphSchema),
            format_args!("{id} is built in"),
            "rename the schema",
        );
        self.require(!fields.is_empty(), (&list, RenderGraphSchema), format_args!("{id} has no fields"), "add one");
        self.names(&list, fields.iter().map(|it| &it.id));
        for (index, field) in fields.iter().enumerate() {
            let (place, semantic) = (list.at(index), field.semantic.as_deref().unwrap_or_default());
            let (at, subject) = ((&place, RenderGraphSchema), format!("{id}.{} is not well formed", field.id));
            self.require(
                *role == SchemaRole::Storage || field.r#type <= FieldType::Float4,
                at,
                &subject,
                "use a float type; only a Storage schema has integers",
            );
            if matches!(role, SchemaRole::Uniform | SchemaRole::Storage) {
                let is_finite = |number: &serde_json::Number| number.as_f64().is_some_and(|it| (it as f32).is_finite());
                let is_filled = field
                    .default
                    .as_ref()
                    .is_none_or(|it| it.len() == field.r#type.count() && it.iter().all(is_finite));
                let is_plain = field.semantic.is_none() && field.location.is_none() && field.interpolation.is_none();
                self.require(
                    is_filled && is_plain,
                    at,
                    subject,
                    "a uniform has an id, a type, and perhaps a default with as many numbers as the type",
                );
                continue;
            }
            let is_numbered = |stem| {
                semantic
                    .strip_prefix(stem)
                    .is_some_and(|rest: &str| rest.len() == 1 && rest.as_bytes()[0].is_ascii_digit())
            };
            let is_ordinary =
                matches!(semantic, "POSITION" | "NORMAL") || is_numbered("TEXCOORD") || is_numbered("COLOR");
            let is_position = field.is_position() && *role == SchemaRole::Varying && field.r#type == FieldType::Float4;
            let is_sound = (is_position || (is_ordinary && field.location.is_some_and(|it| it < LOCATIONS)))
                && field.default.is_none();
            let repair = "give it a location below 16, and the semantic POSITION, NORMAL, TEXCOORD0 to 9 or COLOR0 to 9; SV_Position is for a varying Float4";
            if self.require(is_sound, at, &subject, repair) && *role == SchemaRole::Vertex {
                let is_provided = vertex_value(semantic).is_some() && field.r#type != FieldType::Float32;
                let repair = "use POSITION, NORMAL, COLOR0 or TEXCOORD0 to 7, with two to four floats";
                self.require(
                    is_provided,
                    (&place, RenderGraphCapability),
                    format_args!("meshes have no {semantic} of type {}", field.r#type),
                    repair,
                );
            }
            let is_alone = fields[..index].iter().all(|other| {
                if field.is_position() {
                    !other.is_position()
                } else {
                    other.is_position() || other.location != field.location
                }
            });
            self.require(
                is_alone,
                (&place, RenderGraphDuplicateIdentity),
                format_args!("two fields of {id} have one location"),
                "move one",
            );
        }
    }

    fn program(&mut self, program: &Program, place: &Place) {
        let of_role = |role| self.manifest.schemas.iter().filter(move |it| it.role == role).map(|it| it.id.as_str());
        let placed =
            self.manifest.schemas.iter().filter(|it| it.fields.iter().any(Field::is_position)).map(|it| it.id.as_str());
        let (inputs, outputs): (Vec<&str>, Vec<&str>) = match program.purpose() {
            Purpose::MeshVertex => (of_role(SchemaRole::Vertex).chain(["SceneVertex"]).collect(), placed.collect()),
            Purpose::MeshFragment | Purpose::Screen => {
                let inputs = of_role(SchemaRole::Varying).chain(["Pixel", "SurfaceSample", "Coverage", "LitSurface"]);
                (inputs.collect(), ["Color", "Targets", "Depth"][..if program.input == "Pixel" { 2 } else { 3 }].into())
            }
            Purpose::Compute => (vec!["Thread"], vec!["None"]),
            Purpose::Hook("coverage") => (vec![&program.input], vec!["Alpha"]),
            Purpose::Hook("lighting") => (vec![&program.input], vec!["Color"]),
            Purpose::Hook(_) => (vec![&program.input], vec![&program.input]),
            Purpose::Ray => match (program.stage, program.input.as_str()) {
                (Stage::Compute, _) => (vec!["RayLaunch"], vec!["Radiance"]),
                (Stage::RayGeneration, _) => (vec!["RayLaunch"], vec!["Radiance", "Ray"]),
                (Stage::Miss, _) => (vec!["Ray"], vec!["ScenePayload", "Color"]),
                (Stage::ClosestHit, input) => {
                    (vec!["SurfaceHit", "RayHit"], vec![if input == "RayHit" { "Color" } else { "ScenePayload" }])
                }
                _ => (vec![&program.input], vec![&program.output]),
            },
        };
        for (field, known, named) in [("input", inputs, &program.input), ("output", outputs, &program.output)] {
            self.faults.require(known.contains(&named.as_str()), || {
                let message = format!("this {} program cannot have the {field} \"{named}\"", program.stage);
                place
                    .field(field)
                    .fault(
                        RenderGraphSchema,
                        message,
                        "name one of those expected; a vertex program's output needs an SV_Position",
                    )
                    .values(listed(known), named)
            });
        }
        self.faults.identity(&program.function, || place.field("function"));
        let is_count =
            |id: &String| self.manifest.settings.iter().any(|it| it.id == *id && it.r#type == SettingType::UInt32);
        let at = place.field("capture_warmup_setting");
        self.require(
            program.capture_warmup_setting.as_ref().is_none_or(is_count),
            (&at, RenderGraphConfiguration),
            "there is no such UInt32 setting",
            "declare it under `settings`",
        );
        let reasons = std::collections::BTreeSet::from_iter(program.failures.iter().map(|it| it.reason));
        self.require(
            reasons.range(32..64).count() == program.failures.len(),
            (&place.field("failures"), RenderGraphConfiguration),
            "a reason is repeated, or is not a shader's own",
            "give each another number from 32 to 63",
        );
        let bindings = place.field("bindings");
        if self.faults.take(bindings.limit("bindings", program.bindings.len(), UNIFORM_SLOTS as usize)).is_none() {
            return;
        }
        self.names(&bindings, program.bindings.iter().map(|it| &it.id));
        let can_bind = program.bindings.is_empty() || !matches!(program.purpose(), Purpose::Hook(_));
        self.require(
            can_bind,
            (&bindings, RenderGraphCapability),
            "a lit program cannot bind uniforms",
            "use settings",
        );
        for (index, Binding { schema, slot, .. }) in program.bindings.iter().enumerate() {
            let (place, is_known) = (
                bindings.at(index),
                [SchemaRole::Uniform, SchemaRole::Storage]
                    .iter()
                    .any(|&role| self.manifest.find_schema(schema, role).is_some()),
            );
            self.require(
                is_known,
                (&place.at("schema"), RenderGraphSchema),
                format_args!("there is no Uniform or Storage schema \"{schema}\""),
                "declare it under `schemas`",
            );
            let is_free = *slot < UNIFORM_SLOTS && program.bindings[..index].iter().all(|other| other.slot != *slot);
            self.require(
                is_free,
                (&place.at("slot"), RenderGraphSchema),
                format_args!("slot {slot} is taken, or out of range"),
                "use a free one from 0 to 7",
            );
        }
    }

    fn technique(&mut self, technique: &Technique, place: &Place) {
        let Technique { id, configuration, recipes, scene_interface, .. } = technique;
        let stems = match configuration {
            TechniqueMode::RayTracing => vec!["RendererTriangles.RayTracing".into()],
            _ => [Family::DefaultOpaque, Family::DefaultMasked, Family::DefaultAll]
                .map(|it| it.technique(technique_mode(*configuration)))
                .into(),
        };
        self.faults.require(
            stems.iter().any(|stem: &String| {
                id.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            }),
            || {
                let repair = "use one of those expected; a further technique of a family adds a dot and a name";
                place
                    .at("id")
                    .fault(RenderGraphSchema, "the id does not fit the technique's configuration", repair)
                    .values(listed(&stems), id)
            },
        );
        let is_current = scene_interface.as_ref().is_none_or(|it| it.version == 1);
        self.require(
            is_current,
            (&place.at("scene_interface/version"), RenderGraphVersion),
            "this version is unknown",
            "use 1",
        );
        self.faults.identities(&place.at("recipes"), recipes.iter().map(|it| &it.id));
        self.require(
            !recipes.is_empty(),
            (&place.at("recipes"), RenderGraphSchema),
            format_args!("{id} has no recipe"),
            "add {\"id\": \"Default\"}",
        );
        let is_depth = *configuration == TechniqueMode::DepthOnly;
        let program = |id: &Option<String>| Some(&self.manifest.programs[self.manifest.find_program(id.as_ref()?)?]);
        let (vertex, fragment) = (program(&technique.vertex), program(&technique.fragment));
        let is_lit = technique.lighting().is_some()
            || (is_depth && vertex.is_some_and(|it| it.purpose() == Purpose::Hook("vertex")));
        for (field, named) in technique.programs() {
            let fits = |it: &Program| match (field, is_lit) {
                ("vertex", true) => it.purpose() == Purpose::Hook("vertex"),
                ("vertex", false) => it.purpose() == Purpose::MeshVertex,
                ("fragment", true) => it.purpose() == Purpose::Hook(if is_depth { "coverage" } else { "surface" }),
                ("fragment", false) => it.purpose() == Purpose::MeshFragment && (it.output == "Depth") == is_depth,
                ("lighting", _) => is_lit && !is_depth && it.purpose() == Purpose::Hook("lighting"),
                _ => it.stage.to_string() == field || (it.stage == Stage::Compute && it.purpose() == Purpose::Ray),
            };
            let fitting = Vec::from_iter(self.manifest.programs.iter().filter(|it| fits(it)).map(|it| &it.id));
            self.faults.require(fitting.contains(&named), || {
                let message = format!("\"{named}\" cannot be the {field} program of {id}");
                place
                    .field(field)
                    .fault(
                        RenderGraphConfiguration,
                        message,
                        "name a program with the stage, input and output that this needs",
                    )
                    .values(listed(&fitting), named)
            });
        }
        if let Some(it) = scene_interface {
            let (visibility, most) = (it.visibility_queries.unwrap_or(0), MAX_QUERIES);
            let is_sound = it.surface_queries.is_none_or(|count| (1..=most).contains(&count))
                && visibility.max(it.line_queries.unwrap_or(0)) <= most
                && it.capture_visibility_queries.is_none_or(|count| (visibility..=most).contains(&count))
                && it.local_payload_bytes.is_none_or(|bytes| (16..=4096).contains(&bytes));
            let repair = "allow 1 to 4096 surface queries, up to 4096 line and visibility queries and no fewer in a capture, and 16 to 4096 bytes of payload";
            self.require(
                is_sound,
                (&place.at("scene_interface"), RenderGraphSchema),
                "a budget is out of range",
                repair,
            );
        }
        if *configuration == TechniqueMode::RayTracing {
            return;
        }
        let is_whole = technique.vertex.is_some() && technique.fragment.is_some();
        self.require(
            is_whole,
            (place, RenderGraphIncompletePipeline),
            format_args!("{id} lacks a program"),
            "give it `vertex` and `fragment`",
        );
        if let Some(reason) =
            vertex.zip(fragment).and_then(|(vertex, fragment)| broken_link(self.manifest, vertex, fragment))
        {
            self.require(false, (&place.field("fragment"), RenderGraphTypeMismatch), reason, "make the two agree");
        }
        for (index, recipe) in recipes.iter().enumerate() {
            let has_color = matches!(recipe.color, Some(ColorFormat::Some(format)) if format.port_type() == crate::document::PortType::ColorTexture);
            let can_run = (if is_depth { recipe.fits(None) } else { recipe.color.is_none() || has_color })
                && recipe.depth.is_none_or(|it| it == Format::Depth32Float)
                && recipe.samples.is_none_or(|it| it == 1)
                && recipe.topology.is_none_or(|it| it == Topology::TriangleList);
            let repair = "use a colour format, or None for depth only; Depth32Float; one sample; and TriangleList";
            self.require(
                can_run,
                (&place.at(format_args!("recipes/{index}")), RenderGraphCapability),
                format_args!("the recipe {} cannot run", recipe.id),
                repair,
            );
        }
    }

    /// A mask must cut the same holes in depth as in colour.
    fn masking(&mut self, file: &Place) {
        let find = |family: Family, mode| {
            self.manifest.techniques.iter().enumerate().find(|(_, it)| it.id == family.technique(mode))
        };
        let Some((index, masked)) = find(Family::DefaultMasked, Mode::DepthOnly) else { return };
        let has_own =
            find(Family::DefaultOpaque, Mode::DepthOnly).is_none_or(|(_, opaque)| opaque.fragment != masked.fragment);
        let shares_shape =
            find(Family::DefaultMasked, Mode::ColorAndDepth).is_none_or(|(_, color)| color.vertex == masked.vertex);
        let repair =
            "give it a fragment program of its own that discards, and the masked colour technique's vertex program";
        let place = file.at(format_args!("techniques/{index}"));
        self.require(
            has_own && shares_shape,
            (&place, RenderGraphConfiguration),
            "masked depth would not have the holes of masked colour",
            repair,
        );
    }
}

fn technique_mode(mode: TechniqueMode) -> Mode {
    if mode == TechniqueMode::DepthOnly { Mode::DepthOnly } else { Mode::ColorAndDepth }
}
