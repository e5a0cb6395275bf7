//! The operations that scatter light, and the two that compose them.

use super::expression::check_name;
use super::lowering::{Draft, Lowering};
use super::node::{Node, suggestion};
use super::value::{Type, Value};
use crate::source::File;
use glam::Vec3;
use ludus_core::Result;
use ludus_scene::material::program::{Input, Operation};
use ludus_scene::{Coat, CustomBsdf, MAX_CUSTOM_INPUTS, Metal, Paint, Principled, Roughness, Scalar, Surface};

/// In one definition, with its stand-in.
const MAX_CLOSURES: usize = 32;
const ETA_RANGE: [f32; 2] = [0.01, 100.0];

/// Each with its members.
const OPERATIONS: [(&str, &[&str]); 10] = [
    ("diffuse", &["reflectance"]),
    ("diffuse_transmission", &["reflectance", "transmittance"]),
    ("conductor", &["reflectance", "eta", "k", "width", "width_across"]),
    ("dielectric", &["eta", "width", "width_across"]),
    ("thin_dielectric", &["eta"]),
    (
        "metallic_roughness",
        &[
            "base_color",
            "metallic",
            "roughness",
            "eta",
            "transmission",
            "solid",
            "specular",
            "specular_color",
            "anisotropy",
            "anisotropy_degrees",
            "sheen_color",
            "sheen_roughness",
            "clearcoat",
            "clearcoat_roughness",
        ],
    ),
    ("cosine_power", &["base_color", "roughness", "weights", "powers", "fixed_dimension"]),
    ("bsdf", &["source", "name", "inputs", "transmits"]),
    ("mix", &["first", "second", "weight"]),
    ("layer", &["base", "eta", "width", "thickness"]),
];

fn operation(node: &Node) -> Result<&'static str> {
    let named = node.required("op")?;
    let name: String = named.read()?;
    let Some((name, members)) = OPERATIONS.into_iter().find(|it| it.0 == name) else {
        return Err(
            named.error(format!("there is no operation \"{name}\""), suggestion(&name, OPERATIONS.map(|it| it.0)))
        );
    };
    if let Some(version) = node.get("version").filter(|it| it.value != 1) {
        return Err(version.error(format!("this Ludus has only version 1 of \"{name}\""), "give 1, or update Ludus"));
    }
    node.only(&[&["op", "version"], members].concat()).map(|()| name)
}

impl Lowering<'_> {
    /// `layer` is the one that it lies under. That of a mix goes to both of its parts.
    pub fn closure(&mut self, node: &Node, layer: Option<&Node>) -> Result<Draft> {
        self.closure_count += 1;
        let (paint, scalar, roughness) = (Paint::default(), Scalar::default(), Roughness::default());
        let mut draft: Draft;
        match operation(node)? {
            _ if self.closure_count > MAX_CLOSURES => {
                return Err(node.error(format!("the definition has more than {MAX_CLOSURES} operations"), "mix fewer"));
            }
            "mix" => return self.mix(node, layer),
            "diffuse" => {
                draft = Surface::Diffuse { reflectance: paint }.into();
                self.bind(&mut draft, Input::Color, (node, "reflectance"), 0.5)?;
            }
            "conductor" => draft = self.conductor(node, |metal| Surface::Conductor { metal, roughness })?,
            name if layer.is_some() => {
                let help = "give it a diffuse or a conductor, or a mix of those; metallic_roughness has a clearcoat of its own";
                return Err(node.error(format!("a layer cannot lie on \"{name}\""), help));
            }
            "layer" => return self.closure(&node.required("base")?, Some(node)),
            "diffuse_transmission" => {
                draft = Surface::DiffuseTransmission { reflectance: paint, transmittance: paint }.into();
                self.bind(&mut draft, Input::Color, (node, "reflectance"), 0.25)?;
                self.bind(&mut draft, Input::SecondColor, (node, "transmittance"), 0.25)?;
            }
            "dielectric" => {
                draft = Surface::Dielectric { eta: self.constant(node, "eta", 1.5, ETA_RANGE)?, roughness }.into();
                self.widths(&mut draft, node)?;
            }
            "thin_dielectric" => {
                draft = Surface::ThinDielectric { eta: self.constant(node, "eta", 1.5, ETA_RANGE)? }.into()
            }
            "metallic_roughness" => {
                let (eta, is_solid) = (self.constant(node, "eta", 1.5, ETA_RANGE)?, node.read_member("solid")?);
                let [metallic, roughness, transmission] = [scalar; 3];
                draft =
                    Surface::MetallicRoughness { base_color: paint, metallic, roughness, eta, transmission, is_solid }
                        .into();
                self.bind(&mut draft, Input::Color, (node, "base_color"), 0.5)?;
                self.bind(&mut draft, Input::Weight, (node, "metallic"), 0.0)?;
                self.bind(&mut draft, Input::Roughness, (node, "roughness"), 0.5)?;
                self.bind(&mut draft, Input::Transmission, (node, "transmission"), 0.0)?;
                draft.material.principled =
                    Some(self.principled_of(node)?).filter(|it| *it != Principled::default()).map(Box::new);
            }
            "cosine_power" => draft = self.cosine_power(node)?,
            _ => draft = self.bsdf(node)?,
        }
        if let Some(layer) = layer {
            let eta = self.constant(layer, "eta", 1.5, ETA_RANGE)?;
            let thickness = self.constant(layer, "thickness", Coat::DEFAULT_THICKNESS, [0.0, 1e6])?;
            draft.material.coat = Some(Coat { eta, roughness, thickness });
            self.bind(&mut draft, Input::CoatRoughness, (layer, "width"), 0.0)?;
        }
        Ok(draft)
    }

    fn widths(&mut self, draft: &mut Draft, node: &Node) -> Result<()> {
        self.bind(draft, Input::Roughness, (node, "width"), 0.0)?;
        node.get("width_across")
            .map_or(Ok(()), |_| self.bind(draft, Input::RoughnessAcross, (node, "width_across"), 0.0))
    }

    fn conductor(&mut self, node: &Node, surface: impl FnOnce(Metal) -> Surface) -> Result<Draft> {
        let metal = match ["reflectance", "eta", "k"].map(|name| node.get(name).is_some()) {
            [_, false, false] => Metal::Reflectance(Paint::default()),
            [false, true, true] => {
                let [eta, k] = ["eta", "k"].map(|name| self.constants(node, name, Type::Color, 0.0, [0.0, 1e4]));
                Metal::Index { eta: eta?, k: k? }
            }
            _ => {
                return Err(node.error(
                    "the conductor's colour is unclear",
                    "give either \"reflectance\", or both \"eta\" and \"k\"",
                ));
            }
        };
        let mut draft = surface(metal).into();
        self.bind(&mut draft, Input::SecondColor, (node, "reflectance"), 0.9)?;
        self.widths(&mut draft, node).map(|()| draft)
    }

    fn principled_of(&mut self, node: &Node) -> Result<Principled> {
        Ok(Principled {
            specular: self.scalar(node, "specular", 1.0)?,
            specular_color: self.paint(node, "specular_color", 1.0)?,
            anisotropy: self.constant(node, "anisotropy", 0.0, [0.0, 1.0])?.into(),
            anisotropy_radians: self.constant(node, "anisotropy_degrees", 0.0, [-360.0, 360.0])?.to_radians(),
            sheen_color: self.paint(node, "sheen_color", 0.0)?,
            sheen_roughness: self.scalar(node, "sheen_roughness", 0.0)?,
            clearcoat: self.scalar(node, "clearcoat", 0.0)?,
            clearcoat_roughness: self.scalar(node, "clearcoat_roughness", 0.0)?,
            ..Principled::default()
        })
    }

    /// A bare diffuse surface and a bare conductor are summed, which has less noise than choosing one.
    fn mix(&mut self, node: &Node, layer: Option<&Node>) -> Result<Draft> {
        let (mut parts, mut weight) = (
            [node.required("first")?, node.required("second")?],
            self.typed(node, "weight", Type::Number, 0.5, [0.0, 1.0])?,
        );
        if [operation(&parts[0])?, operation(&parts[1])?] == ["conductor", "diffuse"] {
            parts.reverse();
            weight = Value::apply(Operation::Subtract, &[Value::number(1.0), weight])
                .map_err(|it| it.at(node.location()))?;
        }
        let mut draft;
        if layer.is_none() && [operation(&parts[0])?, operation(&parts[1])?] == ["diffuse", "conductor"] {
            let (reflectance, roughness, weight) = Default::default();
            draft = self.conductor(&parts[1], |metal| Surface::DiffuseConductorMix {
                reflectance,
                metal,
                roughness,
                weight,
            })?;
            self.bind(&mut draft, Input::Color, (&parts[0], "reflectance"), 0.5)?;
        } else {
            let mut add = |part: &Node| {
                let material = self.closure(part, layer).and_then(|draft| self.finish(draft, part, true))?;
                self.scene.add_material(material).map_err(|error| error.at(part.location()))
            };
            draft = Surface::Mix { materials: [add(&parts[0])?, add(&parts[1])?], weight: Scalar::default() }.into();
        }
        self.set(&mut draft, Input::Weight, weight);
        Ok(draft)
    }

    fn cosine_power(&mut self, node: &Node) -> Result<Draft> {
        node.required("powers")?;
        let (weighed, powers) =
            (node.required("weights")?, self.constants(node, "powers", Type::Color, 0.0, [0.0, 1e4])?);
        let weights = self.constants(node, "weights", Type::Color, 0.0, [0.0, 1e9])?;
        if weights.element_sum() < 1e-9 {
            return Err(weighed.error("the three weights are all zero", "give at least one lobe a weight"));
        }
        let (weights, is_fixed_dimension) = (weights / weights.element_sum(), node.read_member("fixed_dimension")?);
        let (base_color, roughness) = Default::default();
        let mut draft = Surface::CosinePower { base_color, roughness, weights, powers, is_fixed_dimension }.into();
        self.bind(&mut draft, Input::Color, (node, "base_color"), 0.5)?;
        self.bind(&mut draft, Input::Roughness, (node, "roughness"), 0.0).map(|()| draft)
    }

    fn bsdf(&mut self, node: &Node) -> Result<Draft> {
        let named = node.required("source")?;
        let file = self.files.open(self.folder.beside(node.file), &named.read::<String>()?);
        let File { path, bytes, is_outside } = file.map_err(|error| error.at(named.location()))?;
        // The shader compiler quotes the lines that it refuses.
        if is_outside && !self.folder.is_really(&path, "wgsl") {
            return Err(
                named.error("a shader outside the scene's folder must be a .wgsl file", "rename it, or move it")
            );
        }
        let source = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let (mut inputs, mut values, mut first) = (Vec::new(), Vec::new(), 0);
        for (name, input) in node.members_of("inputs")? {
            check_name(name, &input)?;
            let value = self.scope.value(&input)?;
            let count = value.r#type as u8;
            if usize::from(first + count) > MAX_CUSTOM_INPUTS {
                let message = format!("a BSDF's inputs may have {MAX_CUSTOM_INPUTS} numbers, and this is past them");
                return Err(input.error(message, "make some of them constants in its WGSL"));
            }
            inputs.push((name.to_owned(), count));
            values.push((Input::Own { first, count }, value));
            first += count;
        }
        let name: Option<String> = node.read_member("name")?;
        let name = name.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into());
        let (file, transmits) = (path.display().to_string(), node.read_member("transmits")?);
        let bsdf = CustomBsdf { name, file, source, inputs, transmits, twin: None }.into();
        let mut draft = Surface::Custom { bsdf, inputs: Default::default(), color: Vec3::splat(0.5).into() }.into();
        let color = values.iter().find(|it| it.1.r#type == Type::Color).map(|it| (Input::Color, it.1.clone()));
        values.into_iter().chain(color).for_each(|(input, value)| self.set(&mut draft, input, value));
        Ok(draft)
    }
}
