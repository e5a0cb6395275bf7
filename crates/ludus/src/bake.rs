use crate::{BakeSettings, Error, ErrorCode, Result, Scene};
use ludus_trace_cpu::baker::{BakeControl, Baker};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

/// Light that was traced ahead of time, for raster to show: all that bounces, and the direct light of emitting meshes
/// and the environment, on matte lobes. Give it to a scene with [`SceneBuilder::set_bake`](crate::SceneBuilder::set_bake).
///
/// Cloning it copies a pointer.
#[derive(Clone, Debug, PartialEq)]
pub struct Bake(pub(crate) Arc<ludus_scene::light::bake::Bake>);

/// A bake that runs on threads of its own. Dropping it cancels it.
#[derive(Debug)]
pub struct BakeJob {
    control: Arc<BakeControl>,
    total_paths: u64,
    result: Arc<OnceLock<Result<Bake>>>,
}

impl Bake {
    /// Starts to bake a scene on the CPU.
    pub fn start(scene: &Scene, settings: BakeSettings) -> Result<BakeJob> {
        let baker = Baker::new(&scene.0, settings)?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads).build().map_err(|error| {
            Error::new(ErrorCode::Unsupported, format!("cannot start the bake's threads: {error}"), "use fewer threads")
        })?;
        let job = BakeJob { control: Arc::default(), total_paths: baker.total_paths, result: Arc::default() };
        let (control, result) = (job.control.clone(), job.result.clone());
        pool.spawn(move || _ = result.set(baker.run(&control).map(|bake| Self(bake.into()))));
        Ok(job)
    }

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

impl BakeJob {
    /// The paths that have been traced, and those in the whole bake.
    pub fn progress(&self) -> (u64, u64) {
        (self.control.paths.load(Relaxed), self.total_paths)
    }

    /// Stops the bake at its next path. Its result is then [`ErrorCode::Cancelled`].
    pub fn cancel(&self) {
        self.control.is_cancelled.store(true, Relaxed);
    }

    /// The result, once there is one. Never blocks.
    pub fn poll(&self) -> Option<Result<Bake>> {
        self.result.get().cloned()
    }

    /// Blocks for the result.
    pub fn wait(&self) -> Result<Bake> {
        self.result.wait().clone()
    }
}

impl Drop for BakeJob {
    fn drop(&mut self) {
        self.cancel();
    }
}
