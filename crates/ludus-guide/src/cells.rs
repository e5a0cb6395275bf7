//! The k-d tree that divides the samples into cells, each of which learns from its own samples and from its parent.
//!
//! Müller, Gross and Novák 2017, "Practical Path Guiding for Efficient Light-Transport Simulation", also divide space by the
//! number of samples. This tree divides by the normal and by the material's sharpness too.

use crate::effort::Moments;
use crate::evidence::Sample;
use crate::lights::{self, Entry, Routes};
use crate::mixture::{Mixture, lit_rays};
use crate::survey::Visit;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// A cell with this many samples is divided. Smaller cells fit their samples' noise, and then miss the rare, bright paths.
const DIVIDED_SAMPLES: usize = 1024;
/// A node learns from at most this many of its samples, and fits its lobes to at most this many of their rays.
const MOST_SAMPLES: usize = 2048;
const MOST_RAYS: usize = 512;

/// The position and the sharpness, and then the normal.
#[derive(Clone, Copy, Debug)]
pub struct Place([Vec4; 2]);

impl Place {
    pub fn of(visit: &Visit, sharpness: &[f32]) -> Self {
        Self([visit.position.extend(sharpness[visit.material as usize]), visit.normal.extend(0.0)])
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub axis: u32,
    pub threshold: f32,
}

impl Cut {
    /// Everything lies below it.
    const NONE: Self = Self { axis: 7, threshold: 1.0 };

    fn is_below(&self, place: &Place) -> bool {
        bytemuck::cast_ref::<_, [f32; 8]>(&place.0)[self.axis as usize & 7] < self.threshold
    }
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// At a path's first event, and at later ones.
    pub gains: [Vec3; 2],
    pub mixture: Mixture,
    pub lights: Option<Entry>,
}

#[derive(Clone, Debug)]
pub enum Node {
    /// The first cut, and those of its two sides. A child that nothing can reach is absent.
    Inner([Cut; 3], Vec<Option<Node>>),
    Leaf(Box<Cell>),
}

impl Node {
    pub fn cell_at(&self, place: &Place) -> Option<&Cell> {
        match self {
            Self::Leaf(cell) => Some(cell),
            Self::Inner(cuts, children) => {
                let side = usize::from(!cuts[0].is_below(place));
                children[2 * side + usize::from(!cuts[1 + side].is_below(place))].as_ref()?.cell_at(place)
            }
        }
    }
}

/// A sample's place, with minus its index in the last lane, which is below [`Cut::NONE`].
type Point = Place;

pub struct Builder<'a> {
    pub samples: &'a [&'a Sample],
    pub routes: &'a Routes,
    /// By material.
    pub sharpness: &'a [f32],
}

/// What a node hands down.
#[derive(Clone)]
struct Heritage {
    moments: Moments,
    /// Those of the root.
    whole: Moments,
    mixture: Mixture,
    depth: u32,
    /// The scene's size, as far as paths see it.
    size: f32,
}

/// The mean and the variance of each coordinate, over some of the points.
fn spread_of(points: &[Point]) -> [[Vec4; 2]; 2] {
    let some = points.iter().step_by(1 + points.len() / 256);
    let mean = |term: &dyn Fn(&Point) -> Vec4| some.clone().map(term).sum::<Vec4>() / some.len() as f32;
    let means = [0, 1].map(|half| mean(&|it| it.0[half]));
    [means, [0, 1].map(|half| mean(&|it| (it.0[half] - means[half]) * (it.0[half] - means[half])))]
}

/// Sorts the points to the two sides of a cut, and returns it with the number below it.
fn divide(points: &mut [Point]) -> (Cut, usize) {
    if points.len() < DIVIDED_SAMPLES {
        return (Cut::NONE, points.len());
    }
    let [means, variances] = spread_of(points);
    let axis = if variances[0].w > 0.02 {
        3
    } else if variances[1].truncate().max_element() > 0.2 {
        4 + variances[1].truncate().max_position()
    } else {
        variances[0].truncate().max_position()
    };
    let (cut, mut below) = (Cut { axis: axis as u32, threshold: means[axis / 4][axis % 4] }, 0);
    // A library's partition branches on each point, and the side is a toss-up.
    for index in 0..points.len() {
        let is_below = cut.is_below(&points[index]);
        points.swap(below, index);
        below += usize::from(is_below);
    }
    if (1..points.len()).contains(&below) { (cut, below) } else { (Cut::NONE, points.len()) }
}

fn halve(points: &mut [Point]) -> (Cut, (&mut [Point], &mut [Point])) {
    let (cut, middle) = divide(points);
    (cut, points.split_at_mut(middle))
}

impl Builder<'_> {
    pub fn build(&self) -> Node {
        let point = |(index, sample): (usize, &&Sample)| {
            let Place([place, normal]) = Place::of(&sample.visit, self.sharpness);
            Place([place, normal.with_w(-(index as f32))])
        };
        let mut points: Vec<Point> = self.samples.par_iter().enumerate().map(point).collect();
        let size = 2.0 * spread_of(&points)[1][0].truncate().element_sum().sqrt();
        self.node(
            &mut points,
            &Heritage {
                moments: Moments::UNKNOWN,
                whole: Moments::UNKNOWN,
                mixture: Mixture::default(),
                depth: 0,
                size,
            },
        )
    }

    fn samples_at(&self, points: &[Point], most: usize) -> Vec<&Sample> {
        points.iter().step_by(1 + points.len() / most).map(|it| self.samples[-it.0[1].w as usize]).collect()
    }

    fn node(&self, points: &mut [Point], parent: &Heritage) -> Node {
        let (first, middle) = if parent.depth < 16 { divide(points) } else { (Cut::NONE, points.len()) };
        let (is_leaf, samples) = (middle == points.len(), self.samples_at(points, MOST_SAMPLES));
        let is_guided = |it: &&Sample| self.sharpness[it.visit.material as usize] < 2.0;
        let rays = lit_rays(samples.iter().copied().filter(is_guided), MOST_RAYS, parent.size);
        let mut own = Heritage {
            moments: parent.moments.of_part(samples.iter().copied()),
            depth: parent.depth + 1,
            ..parent.clone()
        };
        if parent.depth == 0 {
            own.whole = own.moments;
        }
        let steps = if is_leaf {
            4
        } else if points.len() > 4 * DIVIDED_SAMPLES {
            12
        } else {
            8
        };
        for step in 0..steps {
            if step % 4 == 0 && !is_leaf {
                own.mixture.reseed(&rays, rays.len() / 32, points.len() as u32 + (step << 24));
            }
            own.mixture.refit(&rays);
        }
        if is_leaf {
            let first = own.moments.of_part(samples.iter().copied().filter(|it| it.is_first()));
            let gains = [first.gains(&own.whole, true), own.moments.gains(&own.whole, false)];
            let is_matte = 2 * samples.iter().filter(|it| is_guided(it)).count() > samples.len();
            let mixture = if is_matte { own.mixture.for_drawing(&rays) } else { Mixture::default() };
            return Node::Leaf(Cell { gains, mixture, lights: lights::learn(samples.into_iter(), self.routes) }.into());
        }
        let (below, above) = points.split_at_mut(middle);
        let (below, above) = rayon::join(|| halve(below), || halve(above));
        let quarters = [below.1.0, below.1.1, above.1.0, above.1.1];
        let children = quarters.into_par_iter().map(|it| (!it.is_empty()).then(|| self.node(it, &own))).collect();
        Node::Inner([first, below.0, above.0], children)
    }
}
