// The manifest's schemas declare both structs.
fn shade(vertex: MeshVertex) -> MeshVarying {
    let position = vec4(vertex.position, 1.0);
    let world = instance.world_from_mesh * position;
    return MeshVarying(instance.clip_from_mesh * position, world.xyz, instance.normal_from_mesh * vertex.normal);
}
