//! The flags that name a scene, pose it and light it, and loading the scene that they describe.

use super::inputs::Guard;
use super::values::{EnvironmentChoice, environment, numbers};
use crate::output::tell_notes;
use clap::Args;
use ludus::internal::defaults::{choose_camera, choose_light};
use ludus::{Environment, Import, Result, Texture};
use std::path::{Path, PathBuf};

/// The values of `--camera` and `--look-at`.
pub type Viewpoint<'a> = (Option<&'a str>, Option<[f64; 6]>);

#[derive(Args)]
pub struct SceneFile {
    /// A .pbrt, .gltf, .glb, .obj or .ply file, or builtin:NAME; or, except to import, a .world.json file
    pub scene: PathBuf,
    /// Refuse a scene that would lose a shape, material, texture or light
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub pose: Pose,
    #[command(flatten)]
    pub guard: Guard,
}

#[derive(Args, Clone, Default)]
pub struct Pose {
    /// Pose a glTF file's animations at this many seconds
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// Pose only the animation with this name or number
    #[arg(long, value_name = "NAME")]
    pub animation: Option<String>,
    /// Take a glTF file's material variant of this name
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
}

impl Pose {
    pub fn options(&self) -> ludus::LoadOptions {
        let mut options = ludus::LoadOptions::default();
        (options.seconds, options.animation, options.variant) =
            (self.time, self.animation.clone(), self.variant.clone());
        options
    }
}

#[derive(Args)]
pub struct Lighting {
    /// Replace the scene's environment with an image, with one radiance, or with none
    #[arg(long, value_name = "FILE|R,G,B|none", value_parser = environment)]
    pub environment: Option<EnvironmentChoice>,
    /// Turn the environment further about +Y, counter-clockwise when seen from above
    #[arg(long, value_name = "DEGREES", value_parser = numbers::<f32, 1>, allow_negative_numbers = true)]
    pub environment_rotation: Option<[f32; 1]>,
}

impl SceneFile {
    /// A scene with no animation posed, whose import may lose what Ludus cannot represent.
    pub fn new(scene: &Path, guard: &Guard) -> Self {
        Self { scene: scene.into(), strict: false, pose: Pose::default(), guard: guard.clone() }
    }

    /// Fails if the scene needs a file that is among the command's `outputs`.
    pub fn load(&self, outputs: &[PathBuf]) -> Result<Import> {
        let import = self.guard.read(outputs, |inputs| ludus::load_with(inputs, &self.scene, &self.pose.options()))?;
        if self.strict { import.strict() } else { Ok(import) }
    }

    /// Loads the scene, chooses its camera, and applies `--environment` or else the default light.
    pub fn load_lit(&self, lighting: &Lighting, (name, look_at): Viewpoint, outputs: &[PathBuf]) -> Result<Import> {
        let mut import = self.load(outputs)?;
        let camera = choose_camera(&mut import, name, look_at)?;
        let environment = match &lighting.environment {
            Some(EnvironmentChoice::Even(radiance)) => Some(Environment::from(*radiance)),
            Some(EnvironmentChoice::Image(path)) => {
                let texture = self.guard.limits.read(outputs, |inputs| Texture::open_from(inputs, path))?;
                import.notes.extend(texture.flaws_note(path));
                Some(Environment::from_texture(texture))
            }
            None => None,
        };
        choose_light(&mut import, &camera, environment, lighting.environment_rotation.map(|[degrees]| degrees))?;
        Ok(import)
    }

    /// Like [`Self::load_lit`], for a command that compares whole pictures. It also prints the scene's notes.
    pub fn load_uncropped(&self, lighting: &Lighting, viewpoint: Viewpoint, outputs: &[PathBuf]) -> Result<Import> {
        let mut import = self.load_lit(lighting, viewpoint, outputs)?;
        import.settings.crop = None;
        tell_notes(&import.notes);
        Ok(import)
    }
}
