// Runs for each vertex, in its mesh's own space, for the picture and for shadows alike.
// SceneVertex has position, normal, uv and color. Culling takes a vertex to stay within its mesh's bounds.
fn geometry_main(vertex: SceneVertex) -> SceneVertex {
    return vertex;
}
