//! Making a bake in the background.

use crate::{Bake, BakeSettings, Error, ErrorCode, Result, Scene};
use ludus_trace_cpu::baker::{BakeControl, Baker};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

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
