// The *places* of a batch: the pixels of its regions, one region after the other, with those that lie outside the picture.
#define_import_path ludus::places

const REGION_SIDE: u32 = 8u;
const REGION_PLACES: u32 = 64u;

// `region` holds its column of regions in its low half, and its row in the high one.
fn pixel_in(region: u32, place: u32) -> vec2u {
    return REGION_SIDE * vec2(region & 0xffffu, region >> 16u) + vec2(place, place / REGION_SIDE) % REGION_SIDE;
}
