//! `ludus compare`.

use crate::flags::inputs::LimitFlags;
use crate::output::{Outcome, table, tell};
use clap::Args;
use ludus::{Image, Result};
use std::path::PathBuf;

#[derive(Args)]
pub struct Compare {
    /// The image to measure
    pub image: PathBuf,
    /// The reference, of the same size
    pub reference: PathBuf,
    /// Write the difference in false colour: red where the image is brighter, and blue where it is darker
    #[arg(short, long, visible_alias = "diff")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub limits: LimitFlags,
}

pub fn run(flags: &Compare) -> Result<Outcome> {
    let (mut notes, outputs) = (Vec::new(), flags.output.as_slice());
    let mut open = |path| flags.limits.read(outputs, |inputs| Image::open_noting(inputs, path, &mut notes));
    let (image, reference) = (open(&flags.image)?, open(&flags.reference)?);
    notes.iter().for_each(tell);
    let result = image.compare(&reference)?;
    if let Some(output) = &flags.output {
        image.difference(&reference)?.save(output)?;
    }
    let figures = [
        ("mean ratio", "mean_ratio", result.mean_ratio),
        ("RMSE", "rmse", result.rmse),
        ("relative MSE", "relative_mse", result.relative_mse),
        ("MAPE", "mape", result.mape),
        ("FLIP", "flip", image.flip(&reference)?),
    ];
    let text = table(&figures.map(|(label, _, value)| (label, format!("{:?}", value as f32))));
    Ok(Outcome {
        has_failed: false,
        name: "compare",
        json: figures.into_iter().map(|(_, key, value)| (key, value)).collect(),
        text,
    })
}
