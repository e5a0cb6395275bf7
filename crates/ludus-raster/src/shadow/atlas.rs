//! A view's shadow maps. A face is drawn again only when it has moved, or something within it has. A face that is out
//! of date is never read.

use super::changes::Changes;
use super::faces::{CASTER_ROWS, MAX_FACES, aim};
use super::packing::{Slots, pack};
use crate::camera::eye::Eye;
use crate::context::Context;
use crate::device::formats::DEPTH_FORMAT;
use crate::device::memory::Category::Shadows;
use crate::device::resources::{Image, ImageShape};
use crate::draw::list::DrawLists;
use crate::report::FrameReport;
use crate::settings::RasterSettings;
use crate::stage::Stage;
use glam::{UVec2, Vec4};
use ludus_core::Result;
use std::ops::Range;

/// A face that this frame draws.
#[derive(Clone, Debug)]
pub struct FaceJob {
    pub eye: Eye,
    pub corner: UVec2,
    pub draws: Range<usize>,
}

#[derive(Debug)]
pub struct Atlas {
    pub depths: Image,
    /// Holds `rows`.
    pub table: Image,
    pub rows: Vec<[Vec4; CASTER_ROWS]>,
    pub jobs: Vec<FaceJob>,
    slots: Vec<Slots>,
    /// For each caster and face: what its square of the atlas holds now, and how far that shadow map reaches.
    drawn: Vec<[Option<(Eye, UVec2, f32)>; MAX_FACES]>,
    changes: Changes,
}

impl Atlas {
    pub fn side(context: &Context, settings: &RasterSettings) -> u32 {
        settings.shadow_atlas_side.min(1 << context.limits.max_texture_dimension_2d.ilog2())
    }

    pub fn new(context: &Context, side: u32) -> Result<Self> {
        let most_casters = crate::lighting::emitters::MAX_GROUPS + context.budgets.shadowed_lights as usize;
        Ok(Self {
            depths: context.image("shadow atlas", Shadows, ImageShape::target(UVec2::splat(side), DEPTH_FORMAT))?,
            table: context.image("shadow table", Shadows, ImageShape::table(most_casters * CASTER_ROWS))?,
            rows: Vec::new(),
            jobs: Vec::new(),
            slots: Vec::new(),
            drawn: Vec::new(),
            changes: Changes::default(),
        })
    }

    /// Call this when the planned jobs will not be drawn after all.
    pub fn forget(&mut self) {
        self.drawn.clear();
    }

    /// Fills `jobs` and `rows`, and counts the jobs as drawn. `camera` must not be jittered.
    pub fn plan(
        &mut self,
        stage: &Stage,
        camera: &Eye,
        settings: &RasterSettings,
        lists: &mut DrawLists,
        report: &mut FrameReport,
    ) {
        self.changes.advance_to(stage);
        pack(stage.casters(), self.depths.size().x, &mut self.slots);
        self.jobs.clear();
        self.rows.clear();
        self.rows.resize(self.slots.len(), [Vec4::ZERO; CASTER_ROWS]);
        self.drawn.resize(self.slots.len(), [None; MAX_FACES]);
        let Some(scene) = &stage.extent else { return self.forget() };
        let mut triangles_left = Some(stage.context.budgets.shadow_triangles);
        // Cascades follow the camera and would never catch up, so they get the budget first.
        let casters =
            |has_cube: bool| stage.casters().enumerate().filter(move |(_, caster)| caster.cube.is_some() == has_cube);
        for (index, caster) in casters(false).chain(casters(true)) {
            let (slots, reach) = (self.slots[index], caster.cube.map_or(f32::INFINITY, |cube| cube.reach));
            let mut aim = aim(caster, slots.side, camera, scene, settings.shadow_distance);
            for (number, (face, drawn)) in (0..).zip(aim.faces.into_iter().zip(&mut self.drawn[index])) {
                let Some((eye, row)) = face else {
                    *drawn = None;
                    continue;
                };
                let corner = slots.corner(number);
                let is_cached = drawn.is_some_and(|was| (was.0, was.1) == (eye, corner) && was.2 >= reach);
                drawn.take_if(|was| !is_cached || settings.reference || self.changes.reach(|| eye.frustum(was.2)));
                if let Some(left) = triangles_left.filter(|_| drawn.is_none()) {
                    let draws = lists.add_casters(stage, &eye, reach, settings.reference);
                    triangles_left =
                        left.checked_sub(if settings.reference { 0 } else { lists.triangles(stage, draws.clone()) });
                    // A face that is over the whole budget is drawn alone.
                    if triangles_left.is_some() || self.jobs.is_empty() {
                        self.jobs.push(FaceJob { eye, corner, draws });
                        *drawn = Some((eye, corner, reach));
                    } else {
                        lists.retract(draws);
                    }
                }
                report.shadow_faces += 1;
                report.shadow_faces_pending += u32::from(drawn.is_none());
                aim.rows[row] = drawn.map_or(Vec4::ZERO, |_| corner.extend(slots.side).extend(0).as_vec4());
            }
            self.rows[index] = aim.rows;
        }
        report.shadow_faces_drawn = self.jobs.len() as u32;
    }
}
