#import "identity.wgsl"

fn packed_main(in: VisibilityVarying) -> vec4f {
    let identity = identity_of(in);
    return encode_visibility(identity.x, identity.y);
}
