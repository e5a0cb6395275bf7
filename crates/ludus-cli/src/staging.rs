//! From a scene file and the flags to what is rendered. Whatever is assumed on the user's behalf gets a note.

use crate::arguments::{
    DebugViewName, EnvironmentChoice, Exposure, FilterName, Lighting, Render, RendererName, SamplerName, SceneFile,
    TraversalName,
};
use ludus::{
    Camera, DebugView, Environment, Error, ErrorCode, Filter, Image, Import, Note, RasterSettings, Result, Sampler,
    Scene, Shading, Texture, Traversal,
};
use std::path::PathBuf;

pub const FRAMED: &str = "the scene has no camera, so it is framed; --look-at chooses another view";
/// Enough to smooth edges, which is all that more frames do.
const RASTER_FRAMES: u32 = 16;

/// The values of `--camera` and `--look-at`.
pub type Viewpoint<'a> = (Option<&'a str>, Option<[f64; 6]>);

/// Fails if the scene needs a file that is among the command's `outputs`.
pub fn load(file: &SceneFile, outputs: &[PathBuf]) -> Result<Import> {
    let import = file.guard.read(outputs, |inputs| ludus::load_with(inputs, &file.scene, &file.pose.options()))?;
    if file.strict { import.strict() } else { Ok(import) }
}

pub fn apply_flags(import: &mut Import, flags: &Render, on_hardware: bool) {
    let settings = &mut import.settings;
    // Where the file does not choose, aim for a clean picture in seconds on a GPU, and in a minute or two without one.
    if !import.has_settings && on_hardware {
        settings.samples = 2048;
    } else if !import.has_settings {
        (settings.width, settings.height, settings.samples) = (settings.width * 2 / 3, settings.height * 2 / 3, 256);
    }
    settings.raster = raster_settings(flags);
    if !flags.is_traced() && !traces_in_graph(settings) {
        settings.samples = settings.samples.min(RASTER_FRAMES);
    }
    [settings.width, settings.height] = flags.size.unwrap_or([settings.width, settings.height]);
    settings.depth = flags.depth.unwrap_or(settings.depth);
    settings.seed = flags.seed.unwrap_or(settings.seed);
    let samples = if flags.is_open_ended() { u32::MAX } else { flags.spp.unwrap_or(settings.samples) };
    let range = flags.samples.clone().unwrap_or(0..samples);
    (settings.first_sample, settings.samples) = (range.start, range.end - range.start);
    settings.filter = match flags.filter {
        Some(FilterName::Box) => Filter::BOX,
        Some(FilterName::Tent) => Filter::TENT,
        Some(FilterName::Gaussian) => Filter::GAUSSIAN,
        Some(FilterName::Center) => Filter::Center,
        None => settings.filter,
    };
    settings.sampler = match flags.sampler {
        SamplerName::Sobol => Sampler::Sobol,
        SamplerName::Philox => Sampler::Philox,
    };
    (settings.light_sampling, settings.luminaires) = (flags.light_sampling.unwrap_or_default(), flags.luminaires);
    settings.wavelength_nanometers = flags.wavelength;
    let traversal = flags.traversal.map(|name| match name {
        TraversalName::Bvh => Traversal::Bvh,
        TraversalName::Loop => Traversal::Loop,
        TraversalName::Native => Traversal::Native,
    });
    settings.traversal = traversal.unwrap_or_default();
    settings.graph.iter_mut().for_each(|graph| graph.traversal = traversal);
}

pub fn traces_in_graph(settings: &ludus::Settings) -> bool {
    settings.graph.as_ref().is_some_and(|it| it.graph.renderer() != ludus::GraphRenderer::Raster)
}

/// The settings' shape, with this many pixels on its longer side.
pub fn fitted(settings: &ludus::Settings, longer: u32) -> [u32; 2] {
    let sides = [settings.width, settings.height].map(u64::from);
    sides.map(|side| (side * u64::from(longer) / sides[0].max(sides[1])).max(8) as u32)
}

/// As [`load_lit`], for a command that compares whole pictures. It tells the scene's notes.
pub fn with_camera(file: &SceneFile, lighting: &Lighting, viewpoint: Viewpoint, outputs: &[PathBuf]) -> Result<Import> {
    let mut import = load_lit(file, lighting, viewpoint, outputs)?;
    import.settings.crop = None;
    import.notes.iter().for_each(crate::output::tell);
    Ok(import)
}

fn raster_settings(Render { renderer, raster: flags, .. }: &Render) -> Option<RasterSettings> {
    let mut settings = RasterSettings::default();
    settings.shading = match renderer {
        RendererName::Path => return None,
        RendererName::Forward => Shading::Forward,
        RendererName::Clustered => Shading::Clustered,
        RendererName::Deferred => Shading::Deferred,
    };
    settings.debug_view = flags.debug_view.map(|name| match name {
        DebugViewName::Albedo => DebugView::Albedo,
        DebugViewName::Normal => DebugView::Normal,
        DebugViewName::Depth => DebugView::Depth,
        DebugViewName::Roughness => DebugView::Roughness,
        DebugViewName::Metallic => DebugView::Metallic,
        DebugViewName::Uv => DebugView::Uv,
        DebugViewName::LightCount => DebugView::LightCount,
        DebugViewName::Wireframe => DebugView::Wireframe,
    });
    (settings.msaa, settings.depth_prepass) = (flags.msaa, flags.depth_prepass);
    (settings.shadows, settings.reference) = (!flags.no_shadows, flags.reference);
    Some(settings)
}

fn choose_camera(import: &mut Import, name: Option<&str>, look_at: Option<[f64; 6]>) -> Result<Camera> {
    let own = match name {
        Some(name) => Some(named_camera(&import.scene, name)?),
        None => import.scene.cameras().next().map(|(_, camera)| camera),
    };
    match (own, look_at) {
        (Some(camera), None) => Ok(camera),
        (own, Some([a, b, c, x, y, z])) => own.unwrap_or_default().aimed_precisely([a, b, c], [x, y, z]),
        (None, None) => {
            import.notes.push(Note::new(FRAMED));
            Camera::framing(&import.scene)
        }
    }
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

/// Loads a scene, chooses its camera, and applies `--environment` or else the default light.
pub fn load_lit(file: &SceneFile, flags: &Lighting, (name, look_at): Viewpoint, outputs: &[PathBuf]) -> Result<Import> {
    let mut import = load(file, outputs)?;
    let camera = choose_camera(&mut import, name, look_at)?;
    import.settings.camera = Some(camera.clone());
    let environment = match &flags.environment {
        Some(EnvironmentChoice::Even(radiance)) => Environment::from(*radiance),
        Some(EnvironmentChoice::Image(path)) => {
            let texture = file.guard.limits.read(outputs, |inputs| Texture::open_from(inputs, path))?;
            import.notes.extend(texture.flaws_note(path));
            Environment::from_texture(texture)
        }
        None => {
            import.add_default_light()?;
            if flags.environment_rotation.is_none() {
                return Ok(import);
            }
            import.scene.environment()
        }
    };
    let turned = flags.environment_rotation.into_iter().flatten().fold(environment, Environment::rotated);
    let mut builder = import.scene.edit();
    builder.set_environment(if flags.environment.is_some() { turned.seen_by(&camera) } else { turned })?;
    import.scene = builder.build();
    Ok(import)
}

/// Black is metered as empty space, so a graph that leaves all but the lamps black seems white. Its scene tells.
/// A scene that cannot be traced tells nothing, and must not cost the finished picture.
pub fn only_seems_white(image: &Image, import: &mut Import) -> bool {
    let darkens = |stops: Option<f32>| stops.is_some_and(|it| it < 0.0);
    let is_raster = !traces_in_graph(&import.settings);
    import.settings.graph.is_some()
        && darkens(image.auto_exposure())
        && import.auto_exposure(is_raster).is_ok_and(|it| !darkens(it))
}

/// The stops by which a picture for a screen is brightened. One that `is_kept` gets only those that `flag` asks for.
pub fn choose_exposure(flag: Option<Exposure>, image: &Image, is_kept: bool, note: &mut impl FnMut(Note)) -> f32 {
    let (stops, reason) = match flag {
        Some(Exposure::Stops(stops)) => return stops,
        Some(Exposure::Auto) => (image.metered_exposure(), "the picture is metered"),
        None => match image.auto_exposure().filter(|_| !is_kept) {
            Some(stops @ ..0.0) => (stops, "the picture would be mostly white"),
            Some(stops) => (stops, "the picture would be mostly black"),
            None => return 0.0,
        },
    };
    note(Note::new(format!("{reason}, so --exposure {stops} is used")));
    stops
}
