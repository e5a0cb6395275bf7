//! The records of `delivery.py`: how a picture looks, and which files it is written to.

use crate::failure::Outcome;
use ludus::{Aov, Calibration, DenoiseQuality, DenoiserKind, Outputs, ToneMap, WhiteBalance};
use pyo3::prelude::*;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(FromPyObject)]
pub struct Look {
    pub exposure: Option<f32>,
    tone_map: Option<PathBuf>,
    white_balance: Option<f32>,
    tint: Option<f32>,
    pub bit_depth: Option<u8>,
}

impl Look {
    pub fn over(&self, own: &ludus::Look) -> Outcome<ludus::Look> {
        let mut look = own.clone();
        look.exposure = self.exposure.unwrap_or(own.exposure);
        look.tone_map = self.tone_map.as_ref().map(ToneMap::open).transpose()?.or(look.tone_map);
        look.white_balance = self.white_balance.map(WhiteBalance::of_temperature).or(own.white_balance);
        if let Some(tint) = self.tint {
            look.white_balance.get_or_insert(WhiteBalance::of_temperature(6504.0)).tint = tint;
        }
        Ok(look.check().map(|()| look)?)
    }
}

pub fn aovs(names: &[String]) -> Outcome<Vec<Aov>> {
    Ok(ludus::Result::<Vec<_>>::from_iter(names.iter().map(|name| Aov::named(name)))?.concat())
}

#[derive(FromPyObject)]
pub struct Delivery {
    pub path: PathBuf,
    aovs: Option<Vec<String>>,
    aov_format: Option<String>,
    denoiser: Option<PathBuf>,
    save_cameras: Option<PathBuf>,
    pub look: Look,
}

impl Delivery {
    pub fn over(&self, mut own: Outputs) -> Outcome<Outputs> {
        own.aovs = self.aovs.as_deref().map(aovs).transpose()?.map_or(own.aovs, |it| Aov::with_color(&it));
        (own.aov_format, own.bit_depth) =
            (self.aov_format.clone().or(own.aov_format), self.look.bit_depth.or(own.bit_depth));
        (own.denoise, own.cameras) =
            (self.denoiser.as_ref().map(|_| DenoiseQuality::Balanced), self.save_cameras.clone());
        own.denoiser = self.denoiser.as_ref().map(DenoiserKind::named).unwrap_or_default();
        Ok(own)
    }
}

/// The fields of `Calibration` in `cameras.py`.
pub fn camera_json(Calibration { world_from_camera, intrinsics, size, is_orthographic, .. }: Calibration) -> Value {
    json!({ "world_from_camera": world_from_camera, "intrinsics": intrinsics, "size": size, "is_orthographic": is_orthographic })
}
