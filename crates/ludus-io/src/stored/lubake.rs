//! The `.lubake` file, whose layout `docs/baking.md` gives.

use crate::Source;
use crate::source::read_named;
use glam::Vec3;
use ludus_core::{Error, ErrorCode, Location, Result, whole_file};
use ludus_scene::light::bake::{Bake, Chart, lattice_size};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

const MAGIC: &[u8; 8] = b"LUDUSBAK";
const VERSION: u32 = 1;

pub fn check_output(path: &Path) -> Result<()> {
    if crate::source::extension(path) != "lubake" {
        let error = Error::new(ErrorCode::Unsupported, "this is not a bake's name", "end the name in .lubake");
        return Err(error.at(Location::file(path)));
    }
    whole_file::check(path)
}

pub fn save(path: &Path, bake: &Bake) -> Result<()> {
    check_output(path)?;
    let mut bytes = MAGIC.to_vec();
    bytes.extend([VERSION, bake.charts.len() as u32].map(u32::to_le_bytes).as_flattened());
    bytes.extend([bake.lights_digest, bake.environment_digest].map(u128::to_le_bytes).as_flattened());
    for chart in &bake.charts {
        bytes.extend((chart.divisions.len() as u32).to_le_bytes());
        bytes.extend(chart.digest.to_le_bytes());
        bytes.extend(&chart.divisions);
        bytes.extend(bytemuck::cast_slice::<_, f32>(&chart.points).iter().flat_map(|value| value.to_le_bytes()));
    }
    bytes.extend(xxh3_128(&bytes).to_le_bytes());
    whole_file::write(path, &bytes)
}

pub fn open(source: &dyn Source, path: &Path) -> Result<Bake> {
    let bytes = read_named(source, path)?;
    let refuse = |code, message: &str, help| Err(Error::new(code, message, help).at(Location::file(path)));
    let Some((version, _)) = bytes.strip_prefix(MAGIC).and_then(<[u8]>::split_first_chunk) else {
        return refuse(ErrorCode::Malformed, "this is not a bake", "make one with `ludus bake`");
    };
    match u32::from_le_bytes(*version) {
        VERSION => decode(&bytes).map_or_else(
            || {
                refuse(
                    ErrorCode::Malformed,
                    "the bake is cut short or damaged",
                    "run `ludus bake` again, or render with --bake none",
                )
            },
            Ok,
        ),
        other => {
            refuse(ErrorCode::Unsupported, &format!("the bake has version {other}"), "update Ludus, or bake again")
        }
    }
}

fn decode(bytes: &[u8]) -> Option<Bake> {
    fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
        rest.split_off(..N)?.try_into().ok()
    }
    let (body, checksum) = bytes.split_last_chunk()?;
    let rest = &mut body.get(MAGIC.len() + 4..).filter(|_| xxh3_128(body).to_le_bytes() == *checksum)?;
    let count = u32::from_le_bytes(take(rest)?);
    let [lights_digest, environment_digest] = [take(rest)?, take(rest)?].map(u128::from_le_bytes);
    let chart = |_| {
        let triangles = u32::from_le_bytes(take(rest)?);
        let digest = u128::from_le_bytes(take(rest)?);
        let divisions = rest.split_off(..triangles as usize).filter(|all| !all.contains(&0))?.to_vec();
        let size = divisions.iter().try_fold(0usize, |size, &steps| size.checked_add(24 * lattice_size(steps)))?;
        let values = Vec::from_iter(rest.split_off(..size)?.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)));
        values.iter().all(|value| (0.0..=f32::MAX).contains(value)).then_some(())?;
        let points = bytemuck::cast_slice::<_, [Vec3; 2]>(&values).to_vec();
        Some(Chart { digest, divisions, points })
    };
    let charts: Vec<Chart> = (0..count).map(chart).collect::<Option<_>>()?;
    rest.is_empty().then_some(Bake { charts, lights_digest, environment_digest })
}
