fn vertex_main(vertex: RendererStatic) -> VisibilityVarying {
    return VisibilityVarying(instance.clip_from_mesh * vec4(vertex.position, 1.0), vertex.primitive, vertex.draw_instance);
}
