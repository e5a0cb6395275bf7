use crate::{Result, Scene};
use std::path::Path;
use std::sync::Arc;

/// Light that was traced ahead of time, for raster to show: all that bounces, and the direct light of emitting meshes
/// and the environment, on matte lobes. Give it to a scene with [`SceneBuilder::set_bake`](crate::SceneBuilder::set_bake).
///
/// Cloning it copies a pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake(pub(crate) Arc<ludus_scene::light::bake::Bake>);

impl Bake {
    /// Reads a `.lubake` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self(ludus_io::stored::lubake::open(&ludus_io::FileSystem, path.as_ref())?.into()))
    }

    /// Writes a `.lubake` file, which appears whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        ludus_io::stored::lubake::save(path.as_ref(), &self.0)
    }

    /// Checks that [`Self::save`] could write this path, and changes nothing.
    pub fn check_output(path: impl AsRef<Path>) -> Result<()> {
        ludus_io::stored::lubake::check_output(path.as_ref())
    }

    /// Why the bake does not describe a scene, or `None` if it does. Raster ignores a stale bake, and says so.
    pub fn staleness(&self, scene: &Scene) -> Option<String> {
        self.0.instances_in(&scene.0).err()
    }

    /// How many points hold light.
    pub fn point_count(&self) -> usize {
        self.0.charts.iter().map(|chart| chart.points.len()).sum()
    }
}
