//! `ludus bake`, and finding a scene's bake again.

use crate::arguments::{self, Render};
use crate::output::{Outcome, notes_json, tell};
use crate::staging;
use indicatif::{ProgressBar, ProgressStyle};
use ludus::{Bake, BakeSettings, Error, ErrorCode, Import, Note, Result};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Where a scene's bake is kept, unless the user says otherwise. A built-in scene has no such place.
fn beside(scene: &Path) -> Option<PathBuf> {
    let name = scene.file_name()?.to_str().filter(|name| !name.starts_with("builtin:"))?;
    let stem = Path::new(name.strip_suffix(".gz").unwrap_or(name)).file_stem()?.to_str()?;
    Some(scene.with_file_name(format!("{stem}.lubake")))
}

pub fn run(flags: &arguments::Bake) -> Result<Outcome> {
    let own = || beside(&flags.file.scene).map(|path| flags.file.guard.refuse_link(path));
    let path = flags.output.clone().map(Ok).or_else(own).ok_or_else(|| {
        Error::new(
            ErrorCode::InvalidSettings,
            "the bake has no place beside this scene",
            "name one with -o NAME.lubake",
        )
    })??;
    let mut import = staging::load_lit(&flags.file, &flags.lighting, (None, None), std::slice::from_ref(&path))?;
    import.notes.retain(|note| note.message != staging::FRAMED);
    Bake::check_output(&path)?;
    import.notes.iter().for_each(tell);
    let mut settings = BakeSettings::default();
    (settings.samples, settings.depth, settings.spacing) =
        (flags.spp, flags.depth.unwrap_or(import.settings.depth.max(2)), flags.spacing);
    (settings.seed, settings.threads) = (flags.seed, flags.threads.unwrap_or_default().into());

    let (start, job) = (Instant::now(), Bake::start(&import.scene, settings)?);
    let (_, paths) = job.progress();
    tell(format_args!("baking {} paths on the cpu", indicatif::HumanCount(paths)));
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left").expect("the template is valid");
    let bar = ProgressBar::new(paths).with_style(style);
    while job.poll().is_none() {
        bar.set_position(job.progress().0);
        std::thread::sleep(Duration::from_millis(50));
    }
    bar.finish_and_clear();
    let bake = job.wait()?;
    bake.save(&path)?;
    let (file, points, seconds) = (path.display().to_string(), bake.point_count(), start.elapsed().as_secs_f64());
    let text = format!("wrote {file}: {points} points in {seconds:.1} s");
    let json = json!({ "file": file, "points": points, "paths": paths, "seconds": seconds, "notes": notes_json(&import.notes) });
    Ok(Outcome { has_failed: false, name: "bake", json, text })
}

/// Gives a raster render the bake that `--bake` names, or else the one beside the scene, unless only direct light is
/// asked for.
pub fn attach(import: &mut Import, flags: &Render) -> Result<()> {
    let path = match &flags.raster.bake {
        Some(named) => Some(named.clone()).filter(|named| named != Path::new("none")),
        None => {
            let own = beside(&flags.file(None).scene).filter(|_| flags.depth.is_none_or(|depth| depth > 1));
            own.map(|path| flags.guard.refuse_link(path)).transpose()?.filter(|path| path.exists())
        }
    };
    let Some(path) = path else {
        if flags.depth.is_some_and(|depth| depth != 1) {
            import.notes.push(Note::new("without a bake, raster draws direct light, whatever the depth"));
        }
        return Ok(());
    };
    let bake = Bake::open(&path)?;
    import.notes.push(Note::new(format!(
        "baked light and its shadows are read from {}; --bake none leaves them out",
        path.display()
    )));
    let mut builder = import.scene.edit();
    builder.set_bake(Some(bake));
    import.scene = builder.build();
    Ok(())
}
