//! What a ray pass tells the host: its failures, and the rays of one watched pixel. The layout must match
//! `status.wgsl`.

use ludus_graph::codegen::overrun;
use ludus_graph::link::step::Step;
use ludus_trace_cpu::optical::OpticalFault;
use serde::Serialize;
use std::fmt;

const REASONS: usize = 64;
pub const COUNT_BYTES: u64 = 4 * REASONS as u64;
pub const HEAD_BYTES: usize = 8 * REASONS + 16;
pub const WATCHED_SAMPLES: u32 = 256;
const EVENT_CAPACITY: usize = 4096;
const EVENT_LINE: u32 = 5;
const SHORT_BUFFER: u32 = 10;
const MISSING_RECORD: u32 = 11;

ludus_shader::records! {
    struct Event {
        origin: [f32; 3],
        min_distance: f32,
        direction: [f32; 3],
        max_distance: f32,
        kind: u32,
        sample: u32,
        place: u32,
        outcome: u32,
        distance: f32,
        triangle: u32,
        instance: u32,
        primitive: u32,
    } + 0
}

pub fn bytes(watches: bool) -> u64 {
    (HEAD_BYTES + size_of::<Event>() * if watches { WATCHED_SAMPLES as usize + EVENT_CAPACITY } else { 1 }) as u64
}

/// The pixels of one ray pass that failed for one reason. It displays as a sentence, with the repair.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayFailure {
    /// The path of the pass's node.
    pub pass: String,
    /// One of the shader API's `LUDUS_SCENE_FAILURE_` numbers.
    pub reason: u32,
    /// How many failed.
    pub pixels: u32,
    /// One of them.
    pub example: [u32; 2],
    /// The buffer that was indexed past its end, if that was the reason.
    pub buffer: Option<String>,
    /// The message and the repair that its program gives.
    authored: Option<[String; 2]>,
}

impl RayFailure {
    pub(crate) fn lacks_record(&self) -> bool {
        self.reason == MISSING_RECORD
    }

    /// What went wrong, and how to repair it.
    pub fn explanation(&self) -> [&str; 2] {
        if let Some([message, repair]) = &self.authored {
            return [message, repair];
        }
        match self.reason {
            2 => [
                "a shader traced more shadow rays than its budget",
                "raise scene_interface.visibility_queries in the manifest",
            ],
            3 => [
                "a shader traced more rays or lines than its budget",
                "raise scene_interface.surface_queries or line_queries in the manifest",
            ],
            4 => [
                "a ray was not finite, or had no unit direction, or a reach that runs backwards",
                "normalise its direction, and check has_sample first",
            ],
            5 => [
                "the custom traversal failed, or named no triangle",
                "return a triangle's index, or SCENE_INVALID_INDEX for a miss",
            ],
            6 => ["a sample ran out of random dimensions", "stay within RANDOM_MAX_DIMENSION"],
            7 => ["a scene function was given an argument that it cannot take", "check its range"],
            8 => ["a light sample was not valid", "check has_sample before using it"],
            9 => [
                "a sample's radiance was negative or not finite, or its pixel's sum overflowed",
                "look for a division by zero, or a cosine that is not clamped",
            ],
            SHORT_BUFFER => [
                "a buffer has fewer entries than the pass needs",
                "check the index, or give it more bytes or `bytes_per_pixel`",
            ],
            MISSING_RECORD => [
                "a pass read a record that no earlier pass wrote for this pixel, frame and scene",
                "check the order and the sizes of the passes",
            ],
            12 => ["a scene lookup was not valid", "keep indices below the counts of get_scene_info"],
            13 => ["a weight or a density was negative, zero or not finite", "skip such samples before dividing"],
            14 => [
                "the scene has materials that the pass cannot shade",
                "use only uncoated diffuse and metal surfaces, or another graph",
            ],
            15 => [
                "a single kernel called trace_and_shade, and has no callbacks",
                "use trace_closest, or give the pass three programs",
            ],
            16 => [
                "the driver ended a shader's loops early, as Mesa 22's lavapipe does after 65,535 turns",
                "use a newer Mesa, a GPU, or a smaller scene",
            ],
            17 => OpticalFault::TooShort.explanation(),
            18 => OpticalFault::TooManyTriangles.explanation(),
            19 => OpticalFault::TooManyRegions.explanation(),
            32.. => ["the shader failed a check of its own", "find that number in its calls of fail_scene_query"],
            _ => ["a shader set has_failed", "call fail_scene_query with a reason"],
        }
    }
}

impl fmt::Display for RayFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self { pass, reason, pixels, example: [x, y], buffer, .. }, [problem, repair]) =
            (self, self.explanation());
        let which = buffer.as_ref().map_or(String::new(), |name| format!(", in `{name}`"));
        write!(f, "{pixels} pixels of {pass} failed, among them {x},{y}: {problem} (reason {reason}{which}); {repair}")
    }
}

/// A shader has a reason for each of its buffers, and users have one for them all.
fn public_reason(reason: u32) -> u32 {
    if overrun::REASONS.contains(&reason) { SHORT_BUFFER } else { reason }
}

pub fn failures(step: &Step, width: u32, bytes: &[u8]) -> Vec<RayFailure> {
    let [counts, pixels]: [[u32; REASONS]; 2] = bytemuck::pod_read_unaligned(&bytes[..8 * REASONS]);
    let buffers = step.ray().iter().flat_map(|ray| ray.unit.buffers.iter().zip(overrun::REASONS)).collect::<Vec<_>>();
    let failure = |reason: usize| RayFailure {
        pass: step.name.clone(),
        reason: public_reason(reason as u32),
        pixels: counts[reason],
        example: [pixels[reason] % width, pixels[reason] / width],
        buffer: buffers.iter().find(|(_, own)| *own as usize == reason).map(|(name, _)| name.to_string()),
        authored: step
            .ray()
            .and_then(|ray| ray.failures.iter().find(|it| it.reason as usize == reason))
            .map(|it| [it.message.clone(), it.repair.clone()]),
    };
    (0..REASONS).filter(|&reason| counts[reason] > 0).map(failure).collect()
}

/// The rays of one pixel.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RayPaths {
    /// From the top left.
    pub pixel: [u32; 2],
    /// By sample, and then by pass.
    pub invocations: Vec<RayInvocation>,
    /// Events past the 4,096 that a pass keeps.
    pub dropped_events: u32,
}

/// One sample of one pass.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RayInvocation {
    /// Its number.
    pub sample: u32,
    /// The path of the pass's node.
    pub pass: String,
    /// What the shader returned.
    pub radiance: [f32; 3],
    /// The reason, if it failed.
    pub failure: Option<u32>,
    /// Whether some of its events were dropped.
    pub is_truncated: bool,
    /// In their order.
    pub events: Vec<RayEvent>,
}

/// A query, a raster first hit, or a printed value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum RayEvent {
    /// `source` is `surface`, `visibility`, `raster` or `line`, and `outcome` is `miss`, `hit` or `failure`. A line
    /// query is shown as the ray to its segment's middle.
    #[non_exhaustive]
    Ray {
        source: &'static str,
        origin: [f32; 3],
        direction: [f32; 3],
        interval: [f32; 2],
        outcome: &'static str,
        hit: Option<RayEventHit>,
    },
    /// From `print_value`.
    #[non_exhaustive]
    Print { label: u32, value: [f32; 4] },
}

/// What a ray found. A shadow ray only knows that there was something.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RayEventHit {
    /// Along the ray.
    pub distance: f32,
    /// Its index in the whole scene.
    pub triangle: u32,
    /// The instance's id.
    pub instance: u32,
    /// The triangle's place in its mesh.
    pub primitive: u32,
}

impl RayPaths {
    pub(crate) fn add_pass(&mut self, pass: &str, samples: u32, bytes: &[u8]) {
        let (count, all): (u32, Vec<Event>) = (
            bytemuck::pod_read_unaligned(&bytes[8 * REASONS..][..4]),
            bytemuck::pod_collect_to_vec(&bytes[HEAD_BYTES..]),
        );
        let (ends, events) = all.split_at(WATCHED_SAMPLES as usize);
        self.dropped_events += count.saturating_sub(EVENT_CAPACITY as u32);
        for end in ends.iter().take(samples as usize).filter(|end| end.kind != 0) {
            let events =
                Vec::from_iter(events.iter().take(count as usize).filter(|it| it.sample == end.sample).map(event));
            let (failure, is_truncated) =
                ((end.outcome != 0).then(|| public_reason(end.outcome)), events.len() < end.place as usize);
            self.invocations.push(RayInvocation {
                sample: end.sample,
                pass: pass.into(),
                radiance: end.origin,
                failure,
                is_truncated,
                events,
            });
        }
        self.invocations.sort_by_key(|it| it.sample);
    }
}

fn event(
    &Event {
        origin,
        min_distance,
        direction,
        max_distance,
        kind,
        outcome,
        distance,
        triangle,
        instance,
        primitive,
        ..
    }: &Event,
) -> RayEvent {
    let Some(source) =
        ["surface", "visibility", "raster"].get(kind as usize).or((kind == EVENT_LINE).then_some(&"line"))
    else {
        return RayEvent::Print { label: outcome, value: [origin[0], origin[1], origin[2], min_distance] };
    };
    let hit =
        (outcome == 1 && matches!(kind, 0 | 2)).then_some(RayEventHit { distance, triangle, instance, primitive });
    RayEvent::Ray {
        source,
        origin,
        direction,
        interval: [min_distance, max_distance],
        outcome: ["miss", "hit", "failure"][outcome.min(2) as usize],
        hit,
    }
}
