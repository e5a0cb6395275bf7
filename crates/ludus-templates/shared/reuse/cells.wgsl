#import "history.wgsl"
#import "reservoir.wgsl"

// Leaves, in each pixel of a cell, the running sums of the mass by which neighbours are drawn and of the confidence.
// The cell's first pixel does it all.
//
// Hedstrom, Kettunen, Lin, Wyman and Li 2026, "Stochastic Pairwise MIS for Unbiased Large-Kernel Reuse in Real-Time",
// section 5. The cells are fixed squares, where the paper groups like surfaces.
fn sum_cell(launch: RayLaunch, queries: Queries) -> vec3f {
    let extent = get_reuse_cell_extent(launch);
    var sums = vec2(0.0);
    for (var slot = 0u; get_reuse_canonical_slot(launch) == 0u && slot < extent.x * extent.y; slot++) {
        let pixel = get_reuse_cell_pixel(launch, slot);
        let index = pixel.y * launch.extent_pixel.x + pixel.x;
        let record = reservoir[index];
        if require_this_frame(launch, queries, record.stamp) {
            sums += record.confidence * vec2(compute_target(record, record) * record.weight, 1.0);
            cells[index].running_sums = sums;
            cells[index].sums_stamp = launch.history_stamp;
        }
    }
    return vec3(0.0);
}
