//! Training Ludus's own networks: the Light Transformer and the denoiser.

use crate::process::{Outcome, cargo, run, target_folder};
use std::process::Command;

pub const SCRIPTS: &str = "crates/ludus-neural/python";
const MODEL: &str = "crates/ludus-neural/model";
const ROOMS: &str = "7168";
pub const DENOISER_SCRIPTS: &str = "crates/ludus-denoise/python";
pub const DENOISER: &str = "crates/ludus-denoise/model/denoiser.tza";
const DENOISER_SCENES: &str = "400";

/// Replaces the bundled model. `flags` go to `train.py`.
pub fn train(flags: &[String]) -> Outcome {
    let (description, rooms) = (format!("{MODEL}/model.json"), target_folder()?.join("rooms.f32"));
    run(cargo("run --release -p ludus-neural --example label_rooms --").args([&description, ROOMS]).arg(&rooms))?;
    run(Command::new("python3")
        .args(["-B", &format!("{SCRIPTS}/train.py")])
        .arg(rooms)
        .args([&description, MODEL])
        .args(flags))
}

/// Replaces the built-in denoiser. `flags` go to its `train.py`.
pub fn train_denoiser(flags: &[String]) -> Outcome {
    let views = target_folder()?.join("views.f16");
    run(cargo("run --release -p ludus --example denoiser_views --").arg(DENOISER_SCENES).arg(&views))?;
    let script = format!("{DENOISER_SCRIPTS}/train.py");
    run(Command::new("python3").env("PYTHONPATH", SCRIPTS).args(["-B", &script]).arg(views).arg(DENOISER).args(flags))
}
