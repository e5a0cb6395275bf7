//! Dividing the atlas. Squares whose sides are powers of two fill a Z-order curve with no gap, the largest first.

use crate::lighting::caster::Caster;
use glam::UVec2;

/// At this side, even the greatest number of faces that the budgets allow fits in the smallest atlas.
const MIN_SIDE: u32 = 8;

/// The squares of one caster, which follow each other on the curve.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots {
    pub side: u32,
    first_texel: u64,
}

impl Slots {
    pub fn corner(&self, face: u32) -> UVec2 {
        let place = self.first_texel + u64::from(face) * u64::from(self.side).pow(2);
        let every_other = |bits: u64| (0..16).map(|bit| (bits >> (2 * bit) & 1) << bit).sum::<u64>() as u32;
        UVec2::new(every_other(place), every_other(place >> 1))
    }
}

pub fn pack<'a>(casters: impl Iterator<Item = &'a Caster> + Clone, atlas_side: u32, slots: &mut Vec<Slots>) {
    let side_at =
        |caster: &Caster, scale: f32| 1 << ((caster.weight * scale) as u32).clamp(MIN_SIDE, atlas_side / 2).ilog2();
    let area = |caster: &Caster, side: u32| u64::from(caster.face_count()) * u64::from(side).pow(2);
    let fits = |scale: &f32| {
        casters.clone().map(|it| area(it, side_at(it, *scale))).sum::<u64>() <= u64::from(atlas_side).pow(2)
    };
    let scales = (0..32).map(|step| atlas_side as f32 * (-0.5 * step as f32).exp2());
    let scale = scales.into_iter().find(fits).unwrap_or(0.0);
    slots.clear();
    slots.extend(casters.clone().map(|caster| Slots { side: side_at(caster, scale), first_texel: 0 }));
    let mut used = 0;
    for side in (MIN_SIDE.ilog2()..atlas_side.ilog2()).rev().map(|power| 1 << power) {
        for (slots, caster) in slots.iter_mut().zip(casters.clone()).filter(|(slots, _)| slots.side == side) {
            slots.first_texel = used;
            used += area(caster, side);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn squares_stay_inside_and_apart() {
        for count in [1, 7, 1280] {
            let caster = |k: u16| Caster { axis: glam::Vec3::Z, weight: 1.0 / f32::from(1 + k * 7 % 90), cube: None };
            let (casters, mut slots) = (Vec::from_iter((0..count).map(caster)), Vec::new());
            pack(casters.iter(), 1024, &mut slots);
            let mut is_taken = vec![[false; 128]; 128];
            for (slots, face) in slots.iter().flat_map(|slots| (0..4).map(move |face| (slots, face))) {
                let (corner, side) = (slots.corner(face) / 8, slots.side / 8);
                for at in (0..side * side).map(|k| corner + UVec2::new(k % side, k / side)) {
                    assert!(!std::mem::replace(&mut is_taken[at.y as usize][at.x as usize], true));
                }
            }
            assert!(is_taken.as_flattened().iter().filter(|&&taken| taken).count() > 128 * 128 / 5);
        }
    }
}
