//! The camera, the light, the size and the samples that a render gets where neither its file nor the user chooses them.

use crate::{Camera, Environment, Error, ErrorCode, GraphRenderer, Import, Note, Result, Scene, Settings};

/// The note that [`choose_camera`] adds when it frames the scene.
pub const FRAMED: &str = "the scene has no camera, so it is framed; --look-at chooses another view";

/// More raster frames only smooth the edges further, and this many are enough for that.
pub const RASTER_FRAMES: u32 = 16;

/// Sets the settings' camera, and returns it. That is the scene's camera of this name or number, or else its first.
/// `look_at` moves it to an eye point and turns it to a target. With no camera and no `look_at`, the scene is framed.
pub fn choose_camera(import: &mut Import, name: Option<&str>, look_at: Option<[f64; 6]>) -> Result<Camera> {
    let own = match name {
        Some(name) => Some(named_camera(&import.scene, name)?),
        None => import.scene.cameras().next().map(|(_, camera)| camera),
    };
    let camera = match (own, look_at) {
        (Some(camera), None) => camera,
        (own, Some([a, b, c, x, y, z])) => own.unwrap_or_default().aimed_precisely([a, b, c], [x, y, z])?,
        (None, None) => {
            import.notes.push(Note::new(FRAMED));
            Camera::framing(&import.scene)?
        }
    };
    import.settings.camera = Some(camera.clone());
    Ok(camera)
}

fn named_camera(scene: &Scene, name: &str) -> Result<Camera> {
    let cameras: Vec<Camera> = scene.cameras().map(|(_, camera)| camera).collect();
    let by_number = || cameras.get(name.parse::<usize>().ok()?);
    cameras.iter().find(|camera| camera.name() == name).or_else(by_number).cloned().ok_or_else(|| {
        let names: Vec<String> = cameras.iter().map(|camera| format!("\"{}\"", camera.name())).collect();
        let help =
            if names.is_empty() { "it has none; use --look-at".into() } else { format!("it has {}", names.join(", ")) };
        Error::new(ErrorCode::InvalidSettings, format!("the scene has no camera named \"{name}\""), help)
    })
}

/// Gives the scene the user's environment, or else the default light if it needs one. Whichever environment it then has
/// is turned about +Y by `rotation_degrees`.
pub fn choose_light(
    import: &mut Import,
    camera: &Camera,
    replacement: Option<Environment>,
    rotation_degrees: Option<f32>,
) -> Result<()> {
    let turned = |environment| rotation_degrees.into_iter().fold(environment, Environment::rotated);
    let environment = match replacement {
        Some(environment) => turned(environment).seen_by(camera),
        None => {
            import.add_default_light()?;
            if rotation_degrees.is_none() {
                return Ok(());
            }
            turned(import.scene.environment())
        }
    };
    let mut builder = import.scene.edit();
    builder.set_environment(environment)?;
    import.scene = builder.build();
    Ok(())
}

/// If the file chooses neither size nor samples, aims for a clean picture in seconds on a hardware GPU, and in a minute or
/// two without one.
pub fn choose_size_and_samples(import: &mut Import, on_hardware: bool) {
    let settings = &mut import.settings;
    if !import.has_settings && on_hardware {
        settings.samples = 2048;
    } else if !import.has_settings {
        (settings.width, settings.height, settings.samples) = (settings.width * 2 / 3, settings.height * 2 / 3, 256);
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
