// Returns the alpha of a masked or blended material, for depth, colour and shadows alike.
// Coverage has position, uv and alpha.
fn depth_main(coverage: Coverage) -> f32 {
    return coverage.alpha;
}
