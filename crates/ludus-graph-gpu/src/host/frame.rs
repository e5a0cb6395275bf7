//! What a host asks one frame to show.

use ludus_raster::{Jitter, Mapping, Shot, Stage, Viewport};
use ludus_scene::{Camera, Scene};

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub stage: &'a Stage,
    /// What rays see. A capture that draws no meshes has an empty stage.
    pub scene: &'a Scene,
    /// How many there are, and each by its number: one for each of the graph's, or one for all.
    pub cameras: (usize, &'a dyn Fn(usize) -> &'a Camera),
    pub mapping: Mapping,
    pub jitter: Jitter,
    pub number: u32,
    pub seconds: f32,
}

impl<'a> Frame<'a> {
    pub(crate) fn shot(&self, camera: usize) -> Shot<'a> {
        Shot {
            stage: self.stage,
            camera: self.cameras.1(camera.min(self.cameras.0 - 1)),
            viewport: Viewport::new(0, 0),
            jitter: self.jitter,
        }
    }
}
