//! Textures that live only within a frame, kept for whichever graph or size next needs exactly the same.
//!
//! A texture may be lent again while the GPU still uses it: wgpu orders the uses, and a plan never reads one before
//! writing all of it.

use ludus_core::Result;
use ludus_raster::{Category, Context, Image, ImageShape};
use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAX_IDLE: usize = 32;

/// What a graph view's textures have cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PoolReport {
    /// Textures that have been made, results and histories included.
    pub created: u64,
    /// Times that one served again: later in a frame, in a later graph, or when a size came back.
    pub reused: u64,
    /// Textures that wait to serve again: at most 32.
    pub idle: u32,
}

#[derive(Debug, Default)]
struct Shelf {
    /// The longest idle comes first.
    idle: VecDeque<(ImageShape, Image)>,
    report: PoolReport,
}

#[derive(Clone, Debug, Default)]
pub struct Pool(Arc<Mutex<Shelf>>);

/// Goes back to its pool, if it has one, when it is dropped.
#[derive(Debug)]
pub struct Lease {
    pub view: wgpu::TextureView,
    pub shape: ImageShape,
    image: Option<Image>,
    home: Option<Pool>,
}

impl Pool {
    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn lease(&self, context: &Context, name: &str, shape: ImageShape, is_pooled: bool) -> Result<Lease> {
        let mut shelf = self.shelf();
        let found = shelf
            .idle
            .iter()
            .rposition(|(own, _)| is_pooled && *own == shape)
            .and_then(|place| shelf.idle.remove(place));
        shelf.report.reused += u64::from(found.is_some());
        let image = match found {
            Some((_, image)) => image,
            None => {
                // Idle textures count against the budget, and must never be the reason that it is exceeded.
                let make = || context.image(name, Category::Views, shape);
                let image = make().or_else(|_| {
                    shelf.idle.clear();
                    make()
                })?;
                shelf.report.created += 1;
                image
            }
        };
        Ok(Lease { view: image.view.clone(), shape, image: Some(image), home: is_pooled.then(|| self.clone()) })
    }

    pub fn count_reuse(&self) {
        self.shelf().report.reused += 1;
    }

    pub fn trim(&self) {
        self.shelf().idle.clear();
    }

    pub fn report(&self) -> PoolReport {
        let shelf = self.shelf();
        PoolReport { idle: shelf.idle.len() as u32, ..shelf.report }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some((pool, image)) = self.home.as_ref().zip(self.image.take()) else { return };
        let idle = &mut pool.shelf().idle;
        idle.push_back((self.shape, image));
        if idle.len() > MAX_IDLE {
            idle.pop_front();
        }
    }
}
