// The manifest's schemas declare both structs. `instance` holds the transforms of what is being drawn.
fn vertex_main(vertex: RendererStatic) -> RasterVarying {
    let position = vec4(vertex.position, 1.0);
    var out: RasterVarying;
    out.clip = instance.clip_from_mesh * position;
    out.position = (instance.world_from_mesh * position).xyz;
    out.normal = instance.normal_from_mesh * vertex.normal;
    return out;
}
