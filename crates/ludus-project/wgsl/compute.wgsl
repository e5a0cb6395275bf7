// Each port is a texture or an array with the port's id: `textureStore(color, thread.id.xy, vec4(1.0))`.
fn shade(thread: Thread) {
}
