// What the callbacks hand back to `trace_and_shade`. All ray passes of the package share it.
struct ScenePayload {
    radiance: vec3f,
}
