use crate::{Error, ErrorCode, LoadOptions, Note, Outputs, Result, Scene, Settings, Shots, Source, Up};
use std::path::Path;

/// What a scene file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The scene, with no camera or light that the file does not have.
    pub scene: Scene,
    /// The file's own settings, over the defaults.
    pub settings: Settings,
    /// Whether the file chose its own size or samples. Most formats cannot.
    pub has_settings: bool,
    /// Whether the file chose how bright its picture is, as a pbrt film can. No exposure is then chosen for it.
    pub is_exposed: bool,
    /// Everything that was approximated or dropped.
    pub notes: Vec<Note>,
    /// The axis that is up, if the file says so. The default light stands on it.
    pub up: Option<Up>,
    /// The sequence that a World asks for.
    pub shots: Option<Shots>,
    /// Whether it chose its samples.
    #[cfg_attr(not(feature = "internal"), allow(dead_code))]
    pub(crate) has_samples: bool,
    pub(crate) delivery: ludus_io::Delivery,
}

/// Reads a scene file, by its extension, or makes `builtin:cornell-box`.
pub fn load(path: impl AsRef<Path>) -> Result<Import> {
    load_from(&ludus_io::FileSystem, path)
}

/// Like [`load`], with every file read from `source`.
pub fn load_from(source: &dyn Source, path: impl AsRef<Path>) -> Result<Import> {
    load_with(source, path, &LoadOptions::default())
}

/// Like [`load_from`], with a glTF file or a World posed at a time, or a glTF file in a variant.
pub fn load_with(source: &dyn Source, path: impl AsRef<Path>, options: &LoadOptions) -> Result<Import> {
    ludus_io::import_with(source, path.as_ref(), options).map(with_settings)
}

pub(crate) fn with_settings(ludus_io::Import { scene, preferences, notes }: ludus_io::Import) -> Import {
    let defaults = Settings::default();
    let aspect =
        scene.cameras.values().next().and_then(|camera| camera.aspect).filter(|aspect| (0.1..10.0).contains(aspect));
    let shaped =
        aspect.map(|aspect| [aspect, 1.0].map(|side| (defaults.width as f32 * side / aspect.max(1.0)).round() as u32));
    let [width, height] = preferences.size.or(shaped).unwrap_or([defaults.width, defaults.height]);
    let settings = Settings {
        width,
        height,
        samples: preferences.samples.unwrap_or(defaults.samples),
        depth: preferences.depth.unwrap_or(defaults.depth),
        seed: preferences.seed.unwrap_or(defaults.seed),
        filter: preferences.filter.unwrap_or(defaults.filter),
        crop: preferences.crop,
        transparent: preferences.is_transparent,
        centers_aovs: preferences.centers_aovs,
        look: preferences.look,
        ..defaults
    };
    Import {
        scene: Scene(scene),
        settings,
        has_settings: preferences.samples.is_some() || preferences.size.is_some(),
        has_samples: preferences.samples.is_some(),
        is_exposed: preferences.is_exposed,
        notes,
        up: preferences.up,
        shots: preferences.shots,
        delivery: preferences.delivery,
    }
}

/// Makes the World at `world` from a scene file, or brings the file into a World that is there, keeping its edits.
///
/// Returns the import's notes. With `strict`, an import that has a loss is refused, and nothing is written.
pub fn import_world(scene_file: impl AsRef<Path>, world: impl AsRef<Path>, strict: bool) -> Result<Vec<Note>> {
    import_world_with(&ludus_io::FileSystem, scene_file, world, strict, &LoadOptions::default())
}

/// Like [`import_world`], with the scene read from `source`. The World keeps the options with its asset.
pub fn import_world_with(
    source: &dyn Source,
    scene_file: impl AsRef<Path>,
    world: impl AsRef<Path>,
    strict: bool,
    options: &LoadOptions,
) -> Result<Vec<Note>> {
    ludus_io::formats::world::update((source, scene_file.as_ref(), options), world.as_ref(), |notes| {
        if strict { refuse_losses(notes) } else { Ok(()) }
    })
}

impl From<Scene> for Import {
    /// As if from a file that has no settings and gives no notes.
    fn from(scene: Scene) -> Self {
        with_settings(ludus_io::Import { scene: scene.0, preferences: Default::default(), notes: Vec::new() })
    }
}

impl Import {
    /// What the file asks to have written to this path. Only a World asks for more than the colour.
    pub fn outputs(&self, path: impl AsRef<Path>) -> Outputs {
        let (mut outputs, own) = (Outputs::new(path), &self.delivery);
        (outputs.aovs, outputs.aov_format) = (crate::Aov::with_color(&own.aovs), own.aov_format.clone());
        if ludus_io::movies::Movie::of(&outputs.path).is_some() {
            outputs.aovs.truncate(1);
        }
        // The World's depth is for the formats that have it.
        let depths = ludus_io::images::Format::of(&outputs.path).map_or(&[][..], |it| it.bit_depths());
        outputs.bit_depth = own.bit_depth.filter(|bits| depths.contains(bits));
        outputs
    }

    /// The files outside the scene's folder that were read, by the paths that the source was given.
    pub fn outside_files(&self) -> impl Iterator<Item = &Path> {
        self.notes.iter().flat_map(|note| &note.outside_files).map(AsRef::as_ref)
    }

    /// Refuses the import if it lost a shape, material, texture or light.
    pub fn strict(self) -> Result<Self> {
        refuse_losses(&self.notes).map(|()| self)
    }
}

fn refuse_losses(notes: &[Note]) -> Result<()> {
    let mut losses = notes.iter().filter(|note| note.is_loss);
    let Some(first) = losses.next() else { return Ok(()) };
    let message = match losses.count() {
        0 => first.message.clone(),
        more => format!("{} (and {more} more)", first.message),
    };
    let message = message.replace("; shown in purple", "");
    let help = "change the scene, or accept the loss by leaving out --strict; `ludus info` lists every loss";
    let error = Error::new(ErrorCode::Loss, message, help);
    Err(first.location.iter().cloned().fold(error, Error::at))
}
