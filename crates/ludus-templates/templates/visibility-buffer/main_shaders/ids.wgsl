#import "identity.wgsl"

// Each instance has a colour, and each of its triangles a shade of that.
fn false_color(identity: vec2u) -> vec3f {
    let bits = (identity + 1u) * 0x9e3779b9u;
    let mixed = (bits ^ (bits >> vec2(15u))) * 0x85ebca6bu;
    return (0.1 + 0.9 * unpack4x8unorm(mixed.x).yzw) * (0.4 + 0.6 * unpack4x8unorm(mixed.y).w);
}

fn ids_main(in: VisibilityVarying) -> Targets {
    let identity = identity_of(in);
    var out: Targets;
    out.color = vec4(false_color(identity), 1.0);
    out.visibility = vec4(identity.x + 1u, identity.y, 0u, 0u);
    return out;
}
