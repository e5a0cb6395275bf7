//! Images, and their merge.

use crate::delivery::{Look, camera_json};
use crate::failure::Outcome;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::path::PathBuf;

#[pyclass(frozen)]
pub struct Image(pub ludus::Image);

#[pymethods]
impl Image {
    #[staticmethod]
    fn open(py: Python, path: PathBuf) -> Outcome<Self> {
        Ok(Self(py.detach(|| ludus::Image::open(path))?))
    }

    #[staticmethod]
    fn decode(name: &str, data: &[u8]) -> Outcome<Self> {
        Ok(Self(ludus::Image::open_from(&ludus::MemoryFiles::default().with(name, data), name)?))
    }

    fn encode(&self, py: Python, extension: &str) -> Outcome<Vec<u8>> {
        Ok(py.detach(|| self.0.to_bytes(extension))?)
    }

    fn with_look(&self, look: Look) -> Outcome<Self> {
        let image = self.0.clone().with_look(look.over(self.0.look())?);
        Ok(Self(look.bit_depth.into_iter().fold(image, ludus::Image::with_bit_depth)))
    }

    fn save(&self, py: Python, path: PathBuf) -> Outcome {
        Ok(py.detach(|| self.0.save(path))?)
    }

    fn denoised(&self, py: Python, denoiser: PathBuf) -> Outcome<Self> {
        let denoiser = ludus::DenoiserKind::named(denoiser);
        Ok(Self(py.detach(|| ludus::Denoiser::open(&denoiser)?.denoise_image(&self.0, Default::default()))?))
    }

    fn has_guides(&self) -> bool {
        self.0.guides().is_some()
    }

    fn alpha(&self) -> Option<Vec<u8>> {
        self.0.alpha().map(|it| bytemuck::cast_slice(&it).into())
    }

    /// As JSON.
    fn camera(&self) -> Option<String> {
        self.0.camera().map(|it| camera_json(it).to_string())
    }

    fn srgba(&self) -> Vec<u8> {
        self.0.to_srgba().into_flattened()
    }

    fn is_partial(&self) -> bool {
        self.0.is_partial()
    }

    fn auto_exposure(&self) -> Option<f32> {
        self.0.auto_exposure()
    }

    fn size(&self) -> (u32, u32) {
        (self.0.width(), self.0.height())
    }

    fn pixels(&self) -> &[u8] {
        bytemuck::cast_slice(self.0.pixels())
    }

    fn srgb(&self) -> Vec<u8> {
        self.0.to_srgb().into_flattened()
    }

    fn compare(&self, py: Python, reference: &Self) -> Outcome<HashMap<&'static str, f64>> {
        let (figures, flip) = py.detach(|| Outcome::Ok((self.0.compare(&reference.0)?, self.0.flip(&reference.0)?)))?;
        let ludus::Comparison { mean_ratio, rmse, relative_mse, mape, .. } = figures;
        Ok([("mean_ratio", mean_ratio), ("rmse", rmse), ("relative_mse", relative_mse), ("mape", mape), ("flip", flip)]
            .into())
    }
}

#[pyclass]
pub struct Merge(ludus::Merge);

#[pymethods]
impl Merge {
    #[new]
    fn new() -> Self {
        Self(ludus::Merge::new())
    }

    fn add(&mut self, py: Python, image: &Image) -> Outcome {
        Ok(py.detach(|| self.0.add(&image.0))?)
    }

    fn gaps(&self) -> Vec<String> {
        self.0
            .gaps()
            .iter()
            .map(|(seed, range)| format!("note: no part has the samples {range:?} of seed {seed}"))
            .collect()
    }

    fn image(&self) -> Outcome<Image> {
        Ok(Image(self.0.image()?))
    }
}
