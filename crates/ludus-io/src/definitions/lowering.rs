//! From a definition with its values to a scene's material, its program, and its stand-in for raster.

use super::definition::{Definition, Files, IMPORTED_COLOR, Parameter, ParameterType};
use super::expression::{Named, Scope, check_name};
use super::node::Node;
use super::value::{Type, Value};
use crate::source::Folder;
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Result};
use ludus_scene::material::program::{Input, Instruction, MAX_INSTRUCTIONS};
use ludus_scene::{
    Bump, Emission, Material, Media, Opacity, Origin, Paint, Picture, Scalar, SceneBuilder, Surface, Texture,
    TextureMap,
};

/// Points along a side of the unit square, for an expression's mean and for raster's picture of it. The first is
/// prime, so that few patterns line up with it.
const MEAN_SIDE: u32 = 19;
const BAKED_SIDE: u32 = 256;

const MEMBERS: [&str; 13] = [
    "format",
    "version",
    "parameters",
    "expressions",
    "surface",
    "raster",
    "normal",
    "normal_scale",
    "emission",
    "two_sided",
    "opacity",
    "cutoff",
    "absorption",
];

pub struct Lowering<'a> {
    pub folder: Folder<'a>,
    pub files: &'a mut Files,
    pub scene: &'a mut SceneBuilder,
    pub scope: Scope<'a>,
    pub closure_count: usize,
    bump: Option<Bump>,
}

/// A closure as a material, with the inputs that vary over a surface.
pub struct Draft {
    pub material: Material,
    varying: Vec<(Input, Value)>,
}

impl From<Surface> for Draft {
    fn from(surface: Surface) -> Self {
        Self { material: surface.into(), varying: Vec::new() }
    }
}

/// Its parts and textures are added to the scene. `imported` is what [`IMPORTED_COLOR`] stands for.
pub fn lower(
    folder: Folder,
    definition: &Definition,
    imported: Option<TextureMap>,
    files: &mut Files,
    scene: &mut SceneBuilder,
) -> Result<Material> {
    let root = definition.node();
    root.only(&MEMBERS)?;
    let mut lowering = Lowering { folder, files, scene, scope: Scope::default(), closure_count: 0, bump: None };
    for parameter in &definition.parameters {
        let named = lowering.parameter(parameter, imported)?;
        lowering.scope.names.insert(&parameter.name, named);
    }
    let expressions = root.members_of("expressions")?;
    for (name, node) in &expressions {
        check_name(name, node)?;
        if lowering.scope.names.insert(name, Named::Unread(node.clone())).is_some() {
            return Err(node.error(format!("a parameter is named \"{name}\" too"), "rename one of them"));
        }
    }
    expressions.iter().try_for_each(|(name, _)| lowering.scope.named(name).map(drop))?;
    let material = lowering.material(&root)?;
    material.check().map(|()| material).map_err(|error| error.at(root.location()))
}

impl<'a> Lowering<'a> {
    fn parameter(&mut self, parameter: &Parameter, imported: Option<TextureMap>) -> Result<Named<'a>> {
        let &Parameter { linear, wrap, filter, .. } = parameter;
        Ok(match (parameter.r#type, parameter.value.as_str()) {
            (ParameterType::Texture, None) => Named::Texture(None),
            (_, Some(IMPORTED_COLOR)) if imported.is_some() => Named::Texture(imported),
            (_, Some(name)) if name.starts_with("imported:") => {
                let help = format!(
                    "only \"{IMPORTED_COLOR}\" is kept, for an entry with the id of an asset's textured material"
                );
                return Err(Error::new(ErrorCode::Io, format!("there is no image \"{name}\""), help)
                    .at(parameter.place.clone()));
            }
            (_, Some(name)) => {
                let image = self.files.image(self.folder.beside(&parameter.file), name, !linear);
                let image = image.map_err(|error| error.at(parameter.place.clone()))?;
                let map =
                    TextureMap { wrap: [wrap; 2], filter, ..TextureMap::new(self.scene.add_texture(image.clone())) };
                Named::Texture(Some(map.fitted(&image)))
            }
            _ => Named::Value(
                parameter
                    .numbers(&parameter.value)
                    .and_then(|it| Value::from_numbers(&it))
                    .expect("a parameter's value is checked"),
            ),
        })
    }

    fn material(&mut self, root: &Node) -> Result<Material> {
        let (normals, scale) =
            (self.paint(root, "normal", 1.0)?, self.constant(root, "normal_scale", 1.0, [-1e9, 1e9])?);
        if normals.map.is_some() && normals.factor != Vec3::ONE {
            return Err(root
                .required("normal")?
                .error("a normal must be a texture's lookup alone", "scale it with \"normal_scale\""));
        }
        self.bump = normals.map.map(|map| Bump::Normals { map, scale });
        let surface = root.required("surface")?;
        let draft = self.closure(&surface, None)?;
        let mut material = self.finish(draft, &surface, false)?;
        if let Some(declared) = root.get("raster") {
            let draft = self.closure(&declared, None)?;
            let stand_in = Some(self.finish(draft, &declared, false)?.into());
            let approximation = Some("draws the stand-in that a material's definition declares");
            material.origin = Origin::Defined { stand_in, approximation, is_part: false };
        }
        let cutoff = root.get("cutoff").map(|_| self.constant(root, "cutoff", 0.0, [0.0, 1.0])).transpose()?;
        let alpha = root.get("opacity").map(|_| self.scalar(root, "opacity", 1.0)).transpose()?;
        let behind = self.constants(root, "absorption", Type::Color, 0.0, [0.0, 1e9])?;
        Ok(Material {
            emission: Emission::new(self.paint(root, "emission", 0.0)?, root.read_member("two_sided")?),
            opacity: alpha.map(|alpha| Opacity { alpha, cutoff }),
            media: (behind != Vec3::ZERO).then_some(Media { behind, in_front: Vec3::ZERO }),
            ..material
        })
    }

    /// A member's value, or `default` if it is absent. A number also serves as a colour.
    pub fn typed(
        &mut self,
        owner: &Node,
        name: &str,
        wanted: Type,
        default: f32,
        [least, most]: [f32; 2],
    ) -> Result<Value> {
        let Some(node) = owner.get(name) else { return Ok(Value::number(default)) };
        let value = self.scope.value(&node)?;
        if value.r#type != wanted && value.r#type != Type::Number {
            let help = format!("take a part of it, such as {}", if value.r#type == Type::Pair { ".x" } else { ".r" });
            return Err(node.error(format!("\"{name}\" takes {wanted}, and this is {}", value.r#type), help));
        } else if let Some(wrong) =
            value.as_constant().and_then(|it| it.to_array().into_iter().find(|it| !(least..=most).contains(it)))
        {
            return Err(node.error(format!("\"{name}\" comes to {wrong}"), format!("keep it from {least} to {most}")));
        }
        Ok(value)
    }

    pub fn constants(&mut self, owner: &Node, name: &str, wanted: Type, default: f32, range: [f32; 2]) -> Result<Vec3> {
        match self.typed(owner, name, wanted, default, range)?.as_constant() {
            Some(value) => Ok(value),
            None => Err(owner
                .required(name)?
                .error(format!("\"{name}\" cannot vary over a surface"), "use no texture and no uv in it")),
        }
    }

    pub fn constant(&mut self, owner: &Node, name: &str, default: f32, range: [f32; 2]) -> Result<f32> {
        self.constants(owner, name, Type::Number, default, range).map(|it| it.x)
    }

    fn plain(&mut self, owner: &Node, name: &str, wanted: Type, default: f32, most: f32) -> Result<(Paint, u8)> {
        match self.typed(owner, name, wanted, default, [0.0, most])?.as_paint(wanted) {
            Some(paint) => Ok(paint),
            None => Err(owner.required(name)?.error(
                format!("\"{name}\" cannot take this expression"),
                format!("give {wanted} that is constant, or a constant times one texture at a scaled and moved uv"),
            )),
        }
    }

    pub fn paint(&mut self, owner: &Node, name: &str, default: f32) -> Result<Paint> {
        self.plain(owner, name, Type::Color, default, 1e9).map(|it| it.0)
    }

    /// From zero to one.
    pub fn scalar(&mut self, owner: &Node, name: &str, default: f32) -> Result<Scalar> {
        self.plain(owner, name, Type::Number, default, 1.0).map(|(paint, channel)| Scalar { channel, ..paint.into() })
    }

    /// Gives an input a member's value, which may be any expression.
    pub fn bind(&mut self, draft: &mut Draft, input: Input, (owner, name): (&Node, &str), default: f32) -> Result<()> {
        let is_color = matches!(input, Input::Color | Input::SecondColor);
        let value = self.typed(owner, name, if is_color { Type::Color } else { Type::Number }, default, [0.0, 1.0])?;
        self.set(draft, input, value);
        Ok(())
    }

    pub fn set(&self, draft: &mut Draft, input: Input, value: Value) {
        // A transmission that is zero on average would be left out.
        let mean = || self.picture(&value, MEAN_SIDE).mean().clamp(Vec3::splat(1e-4), Vec3::ONE);
        let Material { surface, coat, .. } = &mut draft.material;
        input.set(surface, coat, value.as_constant().unwrap_or_else(mean).into(), 0);
        // The width across takes its own value back from a program that sets both.
        let is_overwritten = input == Input::RoughnessAcross && draft.varying.iter().any(|it| it.0 == Input::Roughness);
        if value.as_constant().is_none() || is_overwritten {
            draft.varying.push((input, value));
        }
    }

    fn picture(&self, value: &Value, side: u32) -> Picture {
        Picture::new(&value.code, side, |id| self.scene.textures[id].clone())
    }

    pub fn finish(&mut self, Draft { material, varying }: Draft, node: &Node, is_part: bool) -> Result<Material> {
        let stores =
            varying.iter().flat_map(|(input, value)| value.code.iter().copied().chain([Instruction::Store(*input)]));
        let program = Vec::from_iter(stores);
        if program.len() > MAX_INSTRUCTIONS {
            let message = format!("its inputs take {} instructions, and may take {MAX_INSTRUCTIONS}", program.len());
            return Err(node.error(message, "simplify them, or bake one into a texture"));
        }
        let material = Material { bump: self.bump, ..material };
        let (mut stand_in, mut approximation) = (material.clone(), None);
        for (input, value) in varying.iter().filter(|it| !matches!(it.0, Input::Own { .. })) {
            let wanted = if matches!(input, Input::Color | Input::SecondColor) { Type::Color } else { Type::Number };
            let (paint, channel) = match value.as_paint(wanted) {
                Some(plain) => plain,
                None => {
                    approximation = Some("draws a material's expressions as small pictures of the unit square");
                    (self.baked(value).into(), 0)
                }
            };
            input.set(&mut stand_in.surface, &mut stand_in.coat, paint, channel);
        }
        if matches!(material.surface, Surface::CosinePower { .. } | Surface::Custom { .. }) {
            approximation =
                Some("draws a project's own BSDF as matte, where its definition declares no \"raster\" stand-in");
        }
        Ok(Material {
            program,
            origin: Origin::Defined { stand_in: Some(stand_in.into()), approximation, is_part },
            ..material
        })
    }

    fn baked(&mut self, value: &Value) -> TextureMap {
        let texture = self.scene.add_texture(Texture::deferred(self.picture(value, BAKED_SIDE)).into());
        TextureMap { second_uvs: value.code.contains(&Instruction::Uv { is_second: true }), ..TextureMap::new(texture) }
    }
}
