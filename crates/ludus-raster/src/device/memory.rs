//! Budgets, and the count of the GPU memory that is in use.

use ludus_core::{Error, ErrorCode, Result};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// The most that a context may use. Bytes count every stage and view that is alive, and what they share counts once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budgets {
    /// For vertices and indices: 4 GiB by default.
    pub geometry_bytes: u64,
    /// For materials, and for textures with their mips: 4 GiB.
    pub texture_bytes: u64,
    /// For lights, emitters, environments and bakes: 1 GiB.
    pub lighting_bytes: u64,
    /// For shadow atlases: 1 GiB.
    pub shadow_bytes: u64,
    /// For the views' targets and buffers: 4 GiB.
    pub view_bytes: u64,
    /// Instances in a stage: 4,194,304.
    pub instances: u32,
    /// Analytic lights in a stage: 65,536, which is also the most.
    pub lights: u32,
    /// Emitting polygons in a stage, after merging: 262,144.
    pub emitter_polygons: u32,
    /// Analytic lights that cast shadows: 64, and at most 1,024. Dimmer ones still shine, and the stage counts them.
    pub shadowed_lights: u32,
    /// Triangles that one frame draws into shadows: 64 million. Further shadow maps wait for the next frame, and the
    /// frame's report counts them.
    pub shadow_triangles: u64,
    /// Lines, rectangles, sprites and characters in an overlay: 262,144.
    pub overlay_marks: u32,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            geometry_bytes: 4 << 30,
            texture_bytes: 4 << 30,
            lighting_bytes: 1 << 30,
            shadow_bytes: 1 << 30,
            view_bytes: 4 << 30,
            instances: 1 << 22,
            lights: 1 << 16,
            emitter_polygons: 1 << 18,
            shadowed_lights: 64,
            shadow_triangles: 64_000_000,
            overlay_marks: 1 << 18,
        }
    }
}

impl Budgets {
    pub(crate) fn check(&self) -> Result<()> {
        let ranges = [
            ("geometry_bytes", self.geometry_bytes, 1..=u64::MAX),
            ("texture_bytes", self.texture_bytes, 1..=u64::MAX),
            ("lighting_bytes", self.lighting_bytes, 1..=u64::MAX),
            ("shadow_bytes", self.shadow_bytes, 1..=u64::MAX),
            ("view_bytes", self.view_bytes, 1..=u64::MAX),
            ("lights", self.lights.into(), 0..=1 << 16),
            ("shadowed_lights", self.shadowed_lights.into(), 0..=1024),
        ];
        let Some((name, value, range)) = ranges.into_iter().find(|(_, value, range)| !range.contains(value)) else {
            return Ok(());
        };
        let help = if value == 0 { "use a number above zero".into() } else { format!("use at most {}", range.end()) };
        Err(Error::new(ErrorCode::InvalidSettings, format!("the budget `{name}` is {value}"), help))
    }
}

/// Refuses an amount that is over its budget.
pub fn check_budget(name: &str, needed: u64, allowed: u64) -> Result<()> {
    if needed <= allowed {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::Capacity,
        format!("this needs at least {needed} of the budget `{name}`, which allows {allowed}"),
        "raise the budget, simplify the scene, lower `shadow_atlas_side`, or drop the stages and views that are no longer drawn",
    ))
}

/// The bytes that a context's stages and views hold on the GPU, by budget. The driver's own are left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Vertices and indices.
    pub geometry: u64,
    /// Materials and textures.
    pub textures: u64,
    /// Lights, emitters, environments and bakes.
    pub lighting: u64,
    /// Shadow atlases.
    pub shadows: u64,
    /// The views' targets and buffers.
    pub views: u64,
    /// All the bytes that have ever been allocated for geometry, textures and lighting. Reusing an asset adds nothing.
    pub uploaded: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Category {
    Geometry,
    Textures,
    Lighting,
    Shadows,
    Views,
}

#[derive(Debug, Default)]
pub struct Ledger {
    live: [Arc<AtomicU64>; 5],
    uploaded: AtomicU64,
}

/// Bytes that count against a budget until this is dropped.
#[derive(Debug)]
pub struct Charge {
    account: Arc<AtomicU64>,
    bytes: u64,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.fetch_sub(self.bytes, Relaxed);
    }
}

impl Ledger {
    pub fn charge(&self, budgets: &Budgets, category: Category, bytes: u64) -> Result<Charge> {
        let (name, allowed, is_asset) = match category {
            Category::Geometry => ("geometry_bytes", budgets.geometry_bytes, true),
            Category::Textures => ("texture_bytes", budgets.texture_bytes, true),
            Category::Lighting => ("lighting_bytes", budgets.lighting_bytes, true),
            Category::Shadows => ("shadow_bytes", budgets.shadow_bytes, false),
            Category::Views => ("view_bytes", budgets.view_bytes, false),
        };
        let charge = Charge { account: self.live[category as usize].clone(), bytes };
        check_budget(name, charge.account.fetch_add(bytes, Relaxed) + bytes, allowed)?;
        self.uploaded.fetch_add(if is_asset { bytes } else { 0 }, Relaxed);
        Ok(charge)
    }

    pub fn memory(&self) -> Memory {
        let [geometry, textures, lighting, shadows, views] = self.live.each_ref().map(|bytes| bytes.load(Relaxed));
        Memory { geometry, textures, lighting, shadows, views, uploaded: self.uploaded.load(Relaxed) }
    }
}
