// What the callbacks hand back to `trace_and_shade`. Add fields as you need them.
struct ScenePayload {
    radiance: vec3f,
}
