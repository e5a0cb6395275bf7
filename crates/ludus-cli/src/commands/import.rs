//! `ludus import`.

use crate::flags::scene::SceneFile;
use crate::output::{Outcome, notes_json, tell_notes};
use clap::Args;
use ludus::Result;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct Import {
    #[command(flatten)]
    pub file: SceneFile,
    /// The World to make or update, named NAME.world.json
    #[arg(short, long)]
    pub output: PathBuf,
}

pub fn run(flags: &Import) -> Result<Outcome> {
    let was_there = flags.output.exists();
    let SceneFile { scene, strict, pose, guard } = &flags.file;
    let notes =
        guard.read(&[], |inputs| ludus::import_world_with(inputs, scene, &flags.output, *strict, &pose.options()))?;
    tell_notes(&notes);
    let world = flags.output.display().to_string();
    let text = if was_there { format!("updated {world}, keeping its edits") } else { format!("wrote {world}") };
    Ok(Outcome {
        has_failed: false,
        name: "import",
        json: json!({ "world": world, "updated": was_there, "notes": notes_json(&notes) }),
        text,
    })
}
