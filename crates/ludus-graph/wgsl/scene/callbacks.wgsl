//! Callbacks
//!
//! For a pass with a closest-hit and a miss program. In a single kernel, these fail the pixel.

/// Traces one ray, and runs the callback for what it found. Returns the status. A callback cannot call this.
fn trace_and_shade(queries: Queries, ray: scene::launch::Ray, payload: ptr<function, ScenePayload>) -> u32 {
    return ludus_shade(queries, trace_closest(queries, ray), ray, payload);
}
