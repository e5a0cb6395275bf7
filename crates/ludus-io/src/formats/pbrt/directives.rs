//! The first pass: follows the graphics state through the files, and lists what they describe.

use super::lexer::{Lexer, Name, Place, Token};
use super::options::Switches;
use super::params::{self, Entity, Motion, Param, Type};
use super::spectrum::ColorSpace;
use super::transforms::Transforms;
use crate::limits::within;
use crate::report::{Locate, Report};
use crate::source::text::{shown, text_bytes};
use crate::source::{File, Folder, unpack};
use ludus_core::Result;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

#[derive(Clone, Debug, Default)]
pub enum MaterialChoice {
    #[default]
    Default,
    /// An index into [`Description::materials`].
    Listed(usize),
    Named(Name, Place),
}

#[derive(Debug)]
pub struct Shape {
    pub entity: Entity,
    pub material: MaterialChoice,
    /// An index into [`Description::area_lights`].
    pub area_light: Option<usize>,
    pub reversed: bool,
    /// The names of the media inside and outside. Empty for none.
    pub media: [Name; 2],
}

/// An `ObjectInstance`.
#[derive(Debug)]
pub struct Placement {
    pub object: Name,
    pub motion: Motion,
    pub place: Place,
}

#[derive(Debug, Default)]
pub struct Description {
    /// `Camera`, `Film` and the other directives that come before `WorldBegin`, by their names.
    pub options: HashMap<String, Entity>,
    pub switches: Switches,
    /// When motions start and end.
    pub transform_times: Option<[f64; 2]>,
    pub camera_medium: Name,
    /// Each with its name, which is empty unless it came from `MakeNamedMaterial`.
    pub materials: Vec<(Name, Entity)>,
    pub material_names: HashMap<Name, usize>,
    /// By name, and by whether the texture is a spectrum. A float texture may have the same name.
    pub textures: HashMap<(Name, bool), Entity>,
    pub media: HashMap<Name, Entity>,
    pub lights: Vec<Entity>,
    pub area_lights: Vec<Entity>,
    pub shapes: Vec<Shape>,
    pub objects: HashMap<Name, Vec<Shape>>,
    pub instances: Vec<Placement>,
}

/// What `AttributeBegin` saves.
#[derive(Clone, Default)]
struct State {
    transforms: Transforms,
    material: MaterialChoice,
    area_light: Option<usize>,
    reversed: bool,
    media: [Name; 2],
    color_space: ColorSpace,
    /// Each with its target, such as "shape".
    defaults: Vec<(Name, Rc<Param>)>,
    object: Option<Name>,
}

struct Reader<'a> {
    folder: Folder<'a>,
    report: &'a mut Report,
    description: Description,
    state: State,
    /// Each with the block's name, such as "Attribute", and where it began.
    saved: Vec<(State, String, Place)>,
    coordinate_systems: HashMap<Vec<u8>, Motion>,
    open_files: Vec<PathBuf>,
    /// How many files have been included, and their bytes. A few files that each include the next twice make billions.
    included: [u64; 2],
    /// The triangles that the text itself has listed so far, outside objects.
    listed_triangles: u64,
    in_world: bool,
}

pub fn describe(folder: Folder, path: &Path, bytes: Vec<u8>, report: &mut Report) -> Result<Description> {
    let (description, state, saved, coordinate_systems, open_files, included, listed_triangles, in_world) =
        Default::default();
    let mut reader = Reader {
        folder,
        report,
        description,
        state,
        saved,
        coordinate_systems,
        open_files,
        included,
        listed_triangles,
        in_world,
    };
    let end = reader.read_file(path, bytes)?;
    if let Some((_, block, place)) = reader.saved.pop() {
        return Err(place.error(
            format!("this {block}Begin is never closed"),
            format!("add {block}End; the file may be cut short"),
        ));
    }
    if !reader.in_world {
        return Err(end
            .error("the file ends before WorldBegin", "it may be cut short, or be a part that another file includes"));
    }
    Ok(reader.description)
}

impl Reader<'_> {
    /// Returns the place where the file ends.
    fn read_file(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Place> {
        let text = text_bytes(&bytes);
        let mut lexer = Lexer::new(&path.display().to_string(), &text)?;
        self.open_files.push(path.into());
        while lexer.token != Token::End {
            let (Token::Word(name), place) = (lexer.token, lexer.place.clone()) else {
                return Err(
                    lexer.expected("a directive", "check the brackets and the count of values just before this")
                );
            };
            lexer.advance()?;
            self.directive(&mut lexer, &shown(name), &place).map_err(place.blame())?;
        }
        self.open_files.pop();
        Ok(lexer.place)
    }

    fn directive(&mut self, lexer: &mut Lexer, name: &str, place: &Place) -> Result<()> {
        match name {
            "Include" | "Import" => self.include(&lexer.string()?, name == "Import", place)?,
            "WorldBegin" => {
                (self.in_world, self.state.transforms) = (true, Transforms::default());
                self.coordinate_systems.insert(b"world".into(), Motion::default());
            }
            "WorldEnd" => self.report.note(place, "WorldEnd belongs to pbrt-v3; the file is read as pbrt-v4"),
            "AttributeBegin" | "TransformBegin" | "ObjectBegin" => {
                self.begin(lexer, name.trim_end_matches("Begin"), place)?
            }
            "AttributeEnd" | "TransformEnd" | "ObjectEnd" => self.end(name.trim_end_matches("End"), place)?,
            "Attribute" => {
                let target = lexer.string()?;
                if !["shape", "light", "material", "medium", "texture"].contains(&target.keyword()) {
                    let help = "use shape, light, material, medium or texture";
                    return Err(place.error(format!("\"{target}\" takes no attributes"), help));
                }
                let params = params::parse(lexer, self.state.color_space)?;
                self.state.defaults.extend(params.into_iter().map(|param| (target.clone(), param)));
            }
            "ColorSpace" => self.state.color_space = ColorSpace::named(lexer.string()?.keyword())?,
            "ReverseOrientation" => self.state.reversed ^= true,
            "Option" => self.description.switches.read(lexer, self.report)?,
            "TransformTimes" => self.description.transform_times = Some(lexer.numbers()?),
            "CoordinateSystem" => {
                self.coordinate_systems.insert(lexer.string()?.as_ref().into(), self.state.transforms.motion.clone());
            }
            "CoordSysTransform" => {
                let name = lexer.string()?;
                match self.coordinate_systems.get(name.as_ref()) {
                    Some(motion) => self.state.transforms.motion = motion.clone(),
                    None => self
                        .report
                        .note(place, format!("no coordinate system is named \"{name}\"; the transform stays")),
                }
            }
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" | "Accelerator" => {
                if self.in_world {
                    return Err(place.error(format!("{name} comes after WorldBegin"), "move it before WorldBegin"));
                }
                if name == "Camera" {
                    self.coordinate_systems.insert(b"camera".into(), self.state.transforms.motion.inverse()?);
                    self.description.camera_medium = self.state.media[1].clone();
                }
                let entity = self.entity(lexer, "", place)?;
                self.description.options.insert(name.into(), entity);
            }
            "MakeNamedMedium" => {
                let (name, medium) = self.named_entity(lexer, "medium", place)?;
                self.description.media.insert(name, medium);
            }
            "MediumInterface" => {
                let inside = lexer.string()?;
                let outside = if matches!(lexer.token, Token::Quoted(_)) { lexer.string()? } else { inside.clone() };
                self.state.media = [inside, outside];
            }
            "Shape" | "Material" | "MakeNamedMaterial" | "NamedMaterial" | "Texture" | "LightSource"
            | "AreaLightSource" | "ObjectInstance" => self.world_directive(lexer, name, place)?,
            _ => self.state.transforms.apply(lexer, name, place)?,
        }
        Ok(())
    }

    fn world_directive(&mut self, lexer: &mut Lexer, name: &str, place: &Place) -> Result<()> {
        if !self.in_world {
            return Err(place.error(format!("{name} comes before WorldBegin"), "put WorldBegin before it"));
        }
        let redefined = |name: &Name| place.error(format!("\"{name}\" is already defined"), "give each its own name");
        match name {
            "Shape" => {
                let entity = self.entity(lexer, "shape", place)?;
                self.count_listed_triangles(&entity)?;
                let State { area_light, reversed, ref object, .. } = self.state;
                let (material, media) = (self.state.material.clone(), self.state.media.clone());
                let shape = Shape { entity, material, area_light, reversed, media };
                let object = object.as_ref().and_then(|object| self.description.objects.get_mut(object));
                object.unwrap_or(&mut self.description.shapes).push(shape);
            }
            "Material" => {
                let entity = self.entity(lexer, "material", place)?;
                self.state.material = MaterialChoice::Listed(self.description.materials.len());
                self.description.materials.push((Name::default(), entity));
            }
            "MakeNamedMaterial" => {
                let (name, mut entity) = self.named_entity(lexer, "material", place)?;
                entity.kind = entity.required(Type::String, "string type")?.string()?.to_string();
                if self.description.material_names.insert(name.clone(), self.description.materials.len()).is_some() {
                    return Err(redefined(&name));
                }
                self.description.materials.push((name, entity));
            }
            "NamedMaterial" => self.state.material = MaterialChoice::Named(lexer.string()?, place.clone()),
            "Texture" => {
                let (name, kind) = (lexer.string()?, lexer.string()?);
                if !["float", "spectrum", "color"].contains(&kind.keyword()) {
                    return Err(
                        place.error(format!("a texture cannot hold \"{kind}\""), "use \"float\" or \"spectrum\"")
                    );
                }
                let entity = self.entity(lexer, "texture", place)?;
                if self.description.textures.insert((name.clone(), kind.keyword() != "float"), entity).is_some() {
                    return Err(redefined(&name));
                }
            }
            "LightSource" => {
                let entity = self.entity(lexer, "light", place)?;
                self.description.lights.push(entity);
            }
            "AreaLightSource" => {
                let entity = self.entity(lexer, "light", place)?;
                self.state.area_light = Some(self.description.area_lights.len());
                self.description.area_lights.push(entity);
            }
            _ if self.state.object.is_some() => {
                return Err(place.error("an object cannot hold an instance", "move it after ObjectEnd"));
            }
            _ => {
                self.folder.limits().check_counts(0, self.description.instances.len() as u64 + 1)?;
                let (object, motion) = (lexer.string()?, self.state.transforms.motion.clone());
                self.description.instances.push(Placement { object, motion, place: place.clone() });
            }
        }
        Ok(())
    }

    /// Stops a scene that is past the limit before the numbers of its other meshes are read.
    fn count_listed_triangles(&mut self, shape: &Entity) -> Result<()> {
        if shape.kind == "trianglemesh" && self.state.object.is_none() {
            self.listed_triangles +=
                shape.find("indices", &[Type::Integer]).map_or(1, |it| it.numbers.len() as u64 / 3);
        }
        self.folder.check_room_for_triangles(self.listed_triangles)
    }

    fn entity(&mut self, lexer: &mut Lexer, target: &str, place: &Place) -> Result<Entity> {
        self.named_entity(lexer, target, place).map(|(_, entity)| entity)
    }

    /// The string after the directive, and the entity that has it as its kind.
    fn named_entity(&mut self, lexer: &mut Lexer, target: &str, place: &Place) -> Result<(Name, Entity)> {
        let defaults = self.state.defaults.iter().filter(|(aimed_at, _)| aimed_at.as_ref() == target.as_bytes());
        let name = lexer.string()?;
        let entity = Entity {
            kind: name.to_string(),
            place: place.clone(),
            motion: self.state.transforms.motion.clone(),
            color_space: self.state.color_space,
            params: params::parse(lexer, self.state.color_space)?,
            defaults: defaults.map(|(_, param)| param.clone()).collect(),
        };
        Ok((name, entity))
    }

    /// An imported file's changes to the graphics state end with it. An included file's do not.
    fn include(&mut self, name: &Name, isolated: bool, place: &Place) -> Result<()> {
        let File { path, bytes, .. } = self.folder.open(name)?;
        if self.open_files.contains(&path) {
            return Err(place.error(format!("\"{name}\" ends up including itself"), "remove one of the Include lines"));
        }
        let (before, limits) = (isolated.then(|| self.state.clone()), self.folder.limits());
        limits.check_nesting(&format!("includes down to \"{name}\""), self.open_files.len())?;
        let bytes = unpack(&path, bytes, &limits)?;
        self.included = [self.included[0] + 1, self.included[1] + bytes.len() as u64];
        within("files included", self.included[0], limits.includes, "includes")?;
        within("bytes included", self.included[1], limits.file_bytes, "file_bytes")?;
        self.read_file(&path, bytes)?;
        if let Some(before) = before {
            self.state = before;
        }
        Ok(())
    }

    fn begin(&mut self, lexer: &mut Lexer, block: &str, place: &Place) -> Result<()> {
        self.saved.push((self.state.clone(), block.into(), place.clone()));
        if block == "Object" {
            let name = lexer.string()?;
            if self.state.object.replace(name.clone()).is_some() {
                return Err(place.error("objects cannot nest", "end the outer one with ObjectEnd first"));
            }
            if self.description.objects.insert(name.clone(), Vec::new()).is_some() {
                return Err(place.error(format!("the object \"{name}\" is already defined"), "give each its own name"));
            }
        }
        Ok(())
    }

    fn end(&mut self, block: &str, place: &Place) -> Result<()> {
        match self.saved.pop() {
            // To pbrt, TransformBegin and TransformEnd are older names of AttributeBegin and AttributeEnd.
            Some((state, opened, _)) if (opened == "Object") == (block == "Object") => self.state = state,
            Some((_, opened, begun)) => {
                let message = format!("{block}End meets the {opened}Begin at {}", begun.locate());
                return Err(place.error(message, format!("close that block with {opened}End first")));
            }
            None if block != "Object" => {
                self.report.note(place, format!("{block}End has no {block}Begin, and is skipped"))
            }
            None => return Err(place.error("ObjectEnd has no ObjectBegin", "remove it, or begin the object")),
        }
        Ok(())
    }
}
