//! The flags that choose a denoiser.

use clap::{Args, ValueEnum};
use ludus::{DenoiseQuality, DenoiserKind, Outputs};
use std::path::PathBuf;

#[derive(Args)]
pub struct DenoiseFlags {
    /// Remove the colour's noise. A .luhdr file and a checkpoint stay raw, and carry the guides for `ludus merge --denoise`
    #[arg(long)]
    denoise: bool,
    /// Ludus's own network, the installed library Open Image Denoise, or its weights: a folder or a .tza file. It implies --denoise [default: builtin]
    #[arg(long, value_name = "builtin|oidn|FOLDER")]
    denoiser: Option<PathBuf>,
    /// What the denoiser favours. It implies --denoise [default: balanced]
    #[arg(long, value_name = "QUALITY")]
    denoise_quality: Option<QualityName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum QualityName {
    Fast,
    Balanced,
    High,
}

impl DenoiseFlags {
    pub fn are_given(&self) -> bool {
        self.denoise || self.denoiser.is_some() || self.denoise_quality.is_some()
    }

    pub fn apply(&self, outputs: &mut Outputs) {
        outputs.denoiser = self.denoiser.as_ref().map(DenoiserKind::named).unwrap_or_default();
        outputs.denoise = self.are_given().then_some(match self.denoise_quality {
            Some(QualityName::Fast) => DenoiseQuality::Fast,
            Some(QualityName::Balanced) | None => DenoiseQuality::Balanced,
            Some(QualityName::High) => DenoiseQuality::High,
        });
    }
}
