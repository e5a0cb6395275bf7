// Marks the surfaces that no pass draws.
@vertex
fn ludus_vertex(raw: LudusVertex) -> @builtin(position) vec4f {
    return ludus_instance(raw).clip_from_mesh * vec4(raw.position, 1.0);
}

@fragment
fn ludus_fragment() -> @location(0) vec4f {
    return vec4(1.0, 0.0, 1.0, 1.0);
}
