//! Files in memory, the scene that they hold, and the camera that circles it.

use crate::screen::Screen;
use crate::values::Outcome;
use ludus::embed::Stage;
use ludus::{Import, MemoryFiles, Source, internal};
use ludus_project::orbit::Orbit;
use std::cell::OnceCell;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use wasm_bindgen::prelude::wasm_bindgen;

/// A browser cannot fetch while an importer waits. So this lists what was missing, to be fetched before another try.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files {
    held: MemoryFiles,
    /// The names of the files that can be had, with no content.
    offered: MemoryFiles,
    missing: Mutex<Vec<String>>,
}

impl Source for Files {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        let mut missing = self.missing.lock().unwrap_or_else(PoisonError::into_inner);
        self.held.read(path).inspect_err(|_| missing.push(path.display().to_string()))
    }

    fn list(&self, folder: &Path) -> Vec<std::ffi::OsString> {
        self.offered.list(folder)
    }
}

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, path: &str, bytes: Vec<u8>) {
        self.held = std::mem::take(&mut self.held).with(path, bytes);
    }

    /// Makes a file known by its name, so that a scene which spells that in another letter case asks for it.
    pub fn offer(&mut self, path: &str) {
        self.offered = std::mem::take(&mut self.offered).with(path, "");
    }

    #[wasm_bindgen(js_name = takeMissing)]
    pub fn take_missing(&mut self) -> Vec<String> {
        std::mem::take(&mut self.missing).into_inner().unwrap_or_default()
    }
}

#[wasm_bindgen(js_name = builtInScenes)]
pub fn built_in_scenes() -> Vec<String> {
    Vec::from_iter(ludus_io::formats::builtin::names().map(|name| format!("builtin:{name}")))
}

#[wasm_bindgen]
pub struct Scene {
    pub(crate) import: Import,
    pub(crate) orbit: Orbit,
    /// The stops that its first picture needs when it is traced, and in raster.
    pub(crate) exposures: [Option<f32>; 2],
    /// Raster and every graph share it.
    stage: OnceCell<Stage>,
}

#[wasm_bindgen]
impl Scene {
    #[wasm_bindgen(constructor)]
    pub fn new(files: &Files, path: &str) -> Outcome<Scene> {
        let mut import = ludus::load_from(files, path)?;
        import.add_default_light()?;
        let exposures = [import.auto_exposure(false)?, import.auto_exposure(true)?];
        Ok(Self {
            orbit: Orbit::of_scene(internal::contents(&import.scene)),
            import,
            exposures,
            stage: OnceCell::new(),
        })
    }

    /// To the right and downwards.
    pub fn orbit(&mut self, right_radians: f64, down_radians: f64) {
        self.orbit.orbit([right_radians, down_radians].into());
    }

    /// In units of the distance to what the camera circles.
    pub fn pan(&mut self, right: f64, up: f64) {
        self.orbit.fly([right, up, 0.0].map(|step| step * self.orbit.distance).into());
    }

    pub fn zoom(&mut self, factor: f64) {
        self.orbit.zoom(factor);
    }

    #[wasm_bindgen(js_name = resetCamera)]
    pub fn reset_camera(&mut self) {
        self.orbit = Orbit::of_scene(internal::contents(&self.import.scene));
    }
}

impl Scene {
    pub(crate) fn stage(&self, screen: &Screen) -> ludus::Result<Stage> {
        let stage = self.stage.get().cloned().map_or_else(|| screen.context.prepare(&self.import.scene), Ok)?;
        Ok(self.stage.get_or_init(|| stage).clone())
    }
}
