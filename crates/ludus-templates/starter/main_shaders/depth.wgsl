// A depth-only pass has no colour to return. It may discard.
fn depth_main(in: RasterVarying) {}
