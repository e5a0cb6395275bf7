//! The light, the size and the samples that a render gets where neither its file nor the user chooses them.

use crate::{Environment, Error, ErrorCode, GraphRenderer, Import, Result, Role, Sequence, Settings, Shots, Sky};
use glam::{DVec3, Mat3};

/// More raster frames only smooth the edges further, and this many are enough for that.
pub const RASTER_FRAMES: u32 = 16;

/// A noise that is asked for alone gets at most this many samples, since fireflies may never converge.
pub const MOST_ADAPTIVE_SAMPLES: u32 = 16_384;

/// The way that a sky, a floor and an orbit take as up. A pbrt scene has no rule for that, so its camera shows it.
pub fn up_axis(import: &Import) -> DVec3 {
    let of_camera = import.scene.0.cameras.values().next().filter(|_| import.has_settings).map(|it| it.upright_axis());
    import.up.map(|up| up.axis()).or(of_camera).unwrap_or(DVec3::Y)
}

/// What the user has asked of the light.
#[derive(Clone, Debug, Default)]
pub struct Lighting {
    /// Either takes the place of the scene's environment.
    pub environment: Option<Environment>,
    pub sky: Option<Sky>,
    pub rotation_degrees: Option<f32>,
    pub strength: Option<f32>,
}

/// Gives the scene the user's environment, or else the default light if it needs one. Whichever environment it then has
/// is turned and scaled. The settings' camera must have been chosen.
pub fn choose_light(
    import: &mut Import,
    Lighting { environment, sky, rotation_degrees, strength }: Lighting,
) -> Result<()> {
    let up = if sky.is_some() { up_axis(import) } else { import.up.unwrap_or_default().axis() }.as_vec3();
    let turned = |it: ludus_scene::Environment| match rotation_degrees {
        Some(degrees) if up == glam::Vec3::Y => it.rotated(degrees),
        Some(degrees) => it.turned(Mat3::from_axis_angle(up, degrees.to_radians())),
        None => it,
    };
    let mut environment = match (sky, environment) {
        (Some(sky), _) => turned(sky.environment()?.stood_on(up)),
        (None, Some(own)) => turned(own.0.stood_on(up)).seen_by(import.settings.camera_in(&import.scene)?),
        (None, None) => {
            import.add_default_light()?;
            if rotation_degrees.is_none() && strength.is_none() {
                return Ok(());
            }
            turned(import.scene.0.environment.clone())
        }
    };
    environment.radiance *= strength.unwrap_or(1.0);
    let mut builder = import.scene.edit();
    builder.set_environment(Environment(environment))?;
    import.scene = builder.build();
    Ok(())
}

/// Gives a role to the objects of each name, and makes the picture transparent. A World's object also answers to the name
/// that it has in its asset. A shadow catcher named `floor` is added if no object has that name.
pub fn assign_role(import: &mut Import, names: &[String], role: Role) -> Result<()> {
    for name in names {
        let is_named = |own: &str| own == name || own.split_once('/').is_some_and(|it| it.1 == name);
        let (mut builder, scene) = (import.scene.edit(), &import.scene);
        let found = Vec::from_iter(scene.instances().filter(|it| is_named(it.1)).map(|it| it.0));
        match found.first() {
            Some(_) => found.into_iter().try_for_each(|id| builder.set_role(id, role))?,
            None if role == Role::ShadowCatcher && name == "floor" => _ = builder.0.add_floor(up_axis(import))?,
            None => {
                let names =
                    std::collections::BTreeSet::from_iter(scene.instances().map(|it| it.1).filter(|it| !it.is_empty()));
                let listed = Vec::from_iter(names.iter().take(12).map(|it| format!("\"{it}\""))).join(", ");
                let more = if names.len() > 12 { " and more, which `ludus info --json` lists" } else { "" };
                let help = if names.is_empty() {
                    "its objects have no names".into()
                } else {
                    format!("it has {listed}{more}")
                };
                let help = if role == Role::ShadowCatcher { help + "; the name floor adds one" } else { help };
                return Err(Error::new(
                    ErrorCode::InvalidSettings,
                    format!("the scene has no object named \"{name}\""),
                    help,
                ));
            }
        }
        (import.scene, import.settings.transparent) = (builder.build(), true);
    }
    Ok(())
}

/// The sequence of the import's scene and settings.
pub fn sequence(import: &Import, shots: &Shots) -> Result<Sequence> {
    Sequence::about(&import.scene, &import.settings, shots, up_axis(import))
}

/// If the file chooses neither size nor samples, a render without a hardware GPU gets a smaller picture.
pub fn choose_size(import: &mut Import, on_hardware: bool) {
    let settings = &mut import.settings;
    if !import.has_settings && !on_hardware {
        (settings.width, settings.height) = (settings.width * 2 / 3, settings.height * 2 / 3);
    }
}

/// What the user has asked of the samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    pub samples: Option<u32>,
    pub noise: Option<f32>,
}

/// The samples and the noise of a render that has these settings otherwise. If neither the user nor the file asks for any, it aims
/// for a clean picture in seconds on a hardware GPU, and in a minute or two without one.
pub fn choose_sampling(import: &Import, settings: &Settings, asked: Sampling, on_hardware: bool) -> (u32, Option<f32>) {
    let (usual_samples, usual_noise) = if on_hardware { (2048, 0.01) } else { (256, 0.02) };
    match asked {
        Sampling { samples: Some(samples), noise } => (samples, noise),
        Sampling { noise: Some(noise), .. } => (MOST_ADAPTIVE_SAMPLES, Some(noise)),
        _ if import.has_samples => (import.settings.samples, None),
        _ => (usual_samples, settings.uses_path_tracer().then_some(usual_noise)),
    }
}

/// The settings' shape, with this many pixels on its longer side.
pub fn fitted(settings: &Settings, longer: u32) -> [u32; 2] {
    let sides = [settings.width, settings.height].map(u64::from);
    sides.map(|side| (side * u64::from(longer) / sides[0].max(sides[1])).max(8) as u32)
}

/// Whether the settings hold a graph that traces rays.
pub fn traces_in_graph(settings: &Settings) -> bool {
    settings.graph.as_ref().is_some_and(|it| it.graph.renderer() != GraphRenderer::Raster)
}
