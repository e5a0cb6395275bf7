//! The records of a `.lushader.json` file. Their comments are also the help that the JSON Schema gives editors.

use crate::document::{Blend, Compare, Cull, Format, Front, Stage, State, Topology, names, records};
use serde_json::{Number, Value};

pub const VERSION: u32 = 1;

names! {
    #[serde(rename_all = "lowercase")]
    enum Profile { Wgsl, Spirv, Metal, Glsl }
    enum SchemaRole { Uniform, Vertex, Varying, Storage }
    enum Access { Read, ReadWrite }
    /// Only a Storage schema has integers.
    enum FieldType { Float32, Float2, Float3, Float4, UInt32, UInt2, UInt3, UInt4, Int32, Int2, Int3, Int4, AtomicUInt32 }
    enum Interpolation { Perspective, Flat }
    enum SettingType { UInt32, Float32, Bool }
    enum TechniqueMode { ColorAndDepth, DepthOnly, RayTracing }
    enum Lighting { ForwardLit, ClusteredForward, ClusteredDeferred }
    enum LineTraversal { ComputeBvh, TriangleLoop }
    enum NoName { None }
    enum MaterialRequirement { Reflection, FixedDimension, Replayable, BuiltInModel }
}

records! {
    /// The shaders of the render graph that has the same name and the ending .lurender.json.
    struct Manifest {
        /// 1.
        version: u32,
        id: String,
        /// Any of these will do: WGSL is translated for each device as it runs.
        profiles: Vec<Profile>,
        schemas: Vec<Schema>, programs: Vec<Program>, techniques: Vec<Technique>, budgets: Budgets;
        /// Constants that every program sees.
        settings: Vec<Setting>,
        /// The scene that `ludus render` takes when it is given none: "builtin:" and a name.
        example_scene: Option<String>,
        /// For editors. It affects nothing.
        #[serde(rename = "$schema")]
        schema: Option<String>,
    }

    /// A struct that is declared for the programs that use it.
    struct Schema { id: String, role: SchemaRole, fields: Vec<Field>; }

    struct Field {
        id: String, r#type: FieldType;
        /// In a vertex or a varying: SV_Position, POSITION, NORMAL, TEXCOORD0 to 9, or COLOR0 to 9.
        semantic: Option<String>,
        /// In a vertex or a varying: from 0 to 15.
        location: Option<u32>,
        interpolation: Option<Interpolation>,
        /// In a uniform: its numbers until the host gives others. Without this, they are zero.
        default: Option<Vec<Number>>,
    }

    struct Program {
        id: String, stage: Stage,
        /// The WGSL file, from the package's root.
        source: String,
        function: String,
        /// A schema, or Pixel, Thread, SceneVertex, SurfaceSample, Coverage or LitSurface.
        input: String,
        /// A schema, or Color, Targets, Depth, None, SceneVertex, SurfaceSample or Alpha.
        output: String,
        bindings: Vec<Binding>;
        /// A UInt32 setting: the frames that a capture draws and leaves out, before its first sample.
        capture_warmup_setting: Option<String>,
        /// What its own reasons for `fail_scene_query` mean.
        failures: Vec<Failure>,
        /// What a ray program needs of every material. A scene that lacks it is refused.
        material_requirements: Vec<MaterialRequirement>,
    }

    /// What a user is told of pixels that have failed.
    struct Failure {
        /// From 32 to 63.
        reason: u32,
        message: String,
        repair: String;
    }

    /// A uniform, which the program sees under this id; or the records of the buffer input that has this id.
    struct Binding {
        id: String, schema: String,
        /// From 0 to 7.
        slot: u32;
        access: Option<Access>,
    }

    /// The programs and the states with which a Raster node draws.
    struct Technique {
        /// Such as DefaultStaticOpaque.ColorAndDepth.
        id: String,
        configuration: TechniqueMode, recipes: Vec<Recipe>;
        vertex: Option<String>,
        fragment: Option<String>,
        /// In a lit technique: the program that turns a lit surface into radiance.
        lighting: Option<String>,
        ray_generation: Option<String>,
        miss: Option<String>,
        closest_hit: Option<String>,
        scene_interface: Option<SceneInterface>,
    }

    struct SceneInterface {
        /// 1.
        version: u32;
        /// Has the raster renderer light and shadow the scene.
        profile: Option<Lighting>,
        surface_queries: Option<u32>,
        visibility_queries: Option<u32>,
        capture_visibility_queries: Option<u32>,
        /// Without this, there are none.
        line_queries: Option<u32>,
        /// How line queries find what hides their segments.
        line_traversal: Option<LineTraversal>,
        /// Ignored: every ray pass has the functions for polygons.
        polygonal_light_sampling: bool,
        /// The file that declares ScenePayload.
        payload: Option<String>,
        local_payload_bytes: Option<u32>,
        visibility_buffer: bool,
    }

    /// A Raster node takes the first that fits its colour target.
    struct Recipe {
        id: String;
        color: Option<ColorFormat>,
        depth: Option<Format>,
        samples: Option<u32>,
        topology: Option<Topology>,
        cull: Option<Cull>,
        front: Option<Front>,
        depth_compare: Option<Compare>,
        depth_write: Option<bool>,
        blend: Option<Blend>,
        max_recursion: Option<u32>,
        payload_bytes: Option<u32>,
        attribute_bytes: Option<u32>,
    }

    struct Setting {
        id: String, label: String, r#type: SettingType, value: Value;
        /// A number needs both bounds, within a million of zero.
        minimum: Option<Number>,
        maximum: Option<Number>,
    }

    /// Bounds of the author's own.
    struct Budgets {
        /// On techniques, and on the root graph's configurations.
        configurations: u32,
        programs: u32;
        /// Ignored.
        artifacts: Option<u32>,
        /// Ignored.
        pipelines: Option<u32>,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "give a colour format such as RGBA8Unorm, or \"None\"")]
pub enum ColorFormat {
    Some(Format),
    None(NoName),
}

impl Manifest {
    pub fn find_schema(&self, id: &str, role: SchemaRole) -> Option<&Schema> {
        self.schemas.iter().find(|schema| schema.id == id && schema.role == role)
    }

    pub fn find_program(&self, id: &str) -> Option<usize> {
        self.programs.iter().position(|program| program.id == id)
    }
}

/// What a program is for, which its stage and its input tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    MeshVertex,
    MeshFragment,
    Screen,
    Compute,
    /// One of the raster renderer's replaceable functions, by the name of its module.
    Hook(&'static str),
    Ray,
}

impl Program {
    pub fn purpose(&self) -> Purpose {
        match (self.stage, self.input.as_str()) {
            (Stage::Vertex, "SceneVertex") => Purpose::Hook("vertex"),
            (Stage::Vertex, _) => Purpose::MeshVertex,
            (Stage::Fragment, "SurfaceSample") => Purpose::Hook("surface"),
            (Stage::Fragment, "Coverage") => Purpose::Hook("coverage"),
            (Stage::Fragment, "LitSurface") => Purpose::Hook("lighting"),
            (Stage::Fragment, "Pixel") => Purpose::Screen,
            (Stage::Fragment, _) => Purpose::MeshFragment,
            (Stage::Compute, input) if input != "RayLaunch" => Purpose::Compute,
            _ => Purpose::Ray,
        }
    }
}

impl Technique {
    pub fn programs(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let Self { vertex, fragment, lighting, ray_generation, miss, closest_hit, .. } = self;
        let fields = ["vertex", "fragment", "lighting", "ray_generation", "miss", "closest_hit"].into_iter();
        fields
            .zip([vertex, fragment, lighting, ray_generation, miss, closest_hit])
            .filter_map(|(field, id)| Some((field, id.as_ref()?)))
    }

    pub fn lighting(&self) -> Option<Lighting> {
        self.scene_interface.as_ref()?.profile
    }
}

impl Recipe {
    pub fn state(&self) -> State {
        let Self { topology, cull, front, depth_compare, depth_write, blend, samples, .. } = *self;
        State { topology, cull, front, depth_compare, depth_write, blend, samples, ..State::default() }
    }

    pub fn fits(&self, color: Option<Format>) -> bool {
        self.color.is_none_or(|own| own == color.map_or(ColorFormat::None(NoName::None), ColorFormat::Some))
    }
}

impl FieldType {
    pub fn count(self) -> usize {
        self as usize % 4 + 1
    }

    pub fn wgsl(self) -> &'static str {
        [
            "f32",
            "vec2f",
            "vec3f",
            "vec4f",
            "u32",
            "vec2u",
            "vec3u",
            "vec4u",
            "i32",
            "vec2i",
            "vec3i",
            "vec4i",
            "atomic<u32>",
        ][self as usize]
    }
}

impl Schema {
    /// The bytes from one record of an array to the next.
    pub fn stride(&self) -> u32 {
        let sizes = self.fields.iter().map(|field| 4 * field.r#type.count());
        let end = sizes.clone().fold(0usize, |end, size| end.next_multiple_of(size.next_power_of_two()) + size);
        end.next_multiple_of(sizes.max().unwrap_or(4).next_power_of_two()) as u32
    }
}

impl Field {
    pub fn is_position(&self) -> bool {
        self.semantic.as_deref() == Some("SV_Position")
    }

    pub fn is_flat(&self) -> bool {
        self.interpolation == Some(Interpolation::Flat)
    }
}

impl Setting {
    pub fn admits(&self, value: &Value) -> bool {
        let is_typed = |number: &Number| self.r#type == SettingType::Float32 || number.is_u64();
        match (self.r#type, value, &self.minimum, &self.maximum) {
            (SettingType::Bool, Value::Bool(_), None, None) => true,
            (SettingType::UInt32 | SettingType::Float32, Value::Number(value), Some(least), Some(most)) => {
                let numbers = [least, value, most].map(|it| it.as_f64().filter(|_| is_typed(it)).unwrap_or(f64::NAN));
                [&[-1e6], &numbers[..], &[1e6]].concat().windows(2).all(|pair| pair[0] <= pair[1])
            }
            _ => false,
        }
    }
}
