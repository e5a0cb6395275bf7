// A material's expressions, on a stack machine. `program.rs` in `ludus-scene` defines the instructions.
//
// An instruction is four words: its code in the low byte with its argument above, and a constant.
#define_import_path ludus::program
#import ludus::storage::word
#import ludus::tables::load_map
#import ludus::texture::sample_map
#import ludus::vertices::{MeshPoint, three_words, uv_at}
#import ludus::warp::PI

const MAX_STACK: u32 = 8u;
const GREATEST: f32 = 1e18;
// Marks an input that the program leaves alone. No result is this far from zero.
const UNSET: f32 = -1e30;

const CODE_CONSTANT: u32 = 0u;
const CODE_UV: u32 = 1u;
const CODE_LOOKUP: u32 = 2u;
const CODE_APPLY: u32 = 3u;
const CODE_STORE: u32 = 4u;

const FIRST_BINARY: u32 = 10u;
const FIRST_TERNARY: u32 = 18u;
const FIRST_OWN_INPUT: u32 = 16u;

// The inputs that a program can set. Each then takes the place of a factor in the material's records.
struct Varied {
    color: vec3f,
    second_color: vec3f,
    weight: f32,
    roughness: vec2f,
    transmission: f32,
    coat_roughness: vec2f,
    inputs: mat4x4f,
}

fn nothing_varied() -> Varied {
    let unset = vec4(UNSET);
    return Varied(unset.xyz, unset.xyz, UNSET, unset.xy, UNSET, unset.xy, mat4x4(unset, unset, unset, unset));
}

// The cases are in the order of `Operation`.
fn apply(operation: u32, a: vec3f, b: vec3f, c: vec3f) -> vec3f {
    let angle = a - 2.0 * PI * floor(a / (2.0 * PI) + 0.5);
    switch operation {
        case 0u: { return a.xxx; }
        case 1u: { return a.yyy; }
        case 2u: { return a.zzz; }
        case 3u: { return floor(a); }
        case 4u: { return a - floor(a); }
        case 5u: { return abs(a); }
        case 6u: { return sqrt(max(a, vec3(0.0))); }
        case 7u: { return sin(angle); }
        case 8u: { return cos(angle); }
        case 9u: { return exp(min(a, vec3(40.0))); }
        case 10u: { return a + b; }
        case 11u: { return a - b; }
        case 12u: { return a * b; }
        case 13u: { return select(a / b, vec3(0.0), abs(b) < vec3(1.0 / GREATEST)); }
        case 14u: { return min(a, b); }
        case 15u: { return max(a, b); }
        case 16u: { return exp(min(b * log(max(a, vec3(1e-30))), vec3(40.0))); }
        case 17u: { return vec3f(b >= a); }
        case 18u: { return a + (b - a) * c; }
        default: { return vec3(a.x, b.x, c.x); }
    }
}

// The cases are in the order of `Input`. For an input of a user's BSDF, the lowest four bits of `input` hold its first
// place among the 16 numbers, and the bits above them how many numbers it has.
fn store(varied: ptr<function, Varied>, input: u32, value: vec3f) {
    let color = max(value, vec3(0.0));
    let number = min(color.x, 100.0);
    switch input {
        case 0u: { (*varied).color = color; }
        case 1u: { (*varied).second_color = color; }
        case 2u: { (*varied).weight = number; }
        case 3u: { (*varied).roughness = vec2(number); }
        case 4u: { (*varied).roughness.y = number; }
        case 5u: { (*varied).transmission = number; }
        case 6u: { (*varied).coat_roughness = vec2(number); }
        default: {
            // An index that is not constant would move the whole record out of the registers.
            let inputs = (*varied).inputs;
            let first = vec4(0u, 1u, 2u, 3u) - input % FIRST_OWN_INPUT;
            let count = input / FIRST_OWN_INPUT;
            (*varied).inputs = mat4x4(
                spliced(inputs[0], first, count, value),
                spliced(inputs[1], first + 4u, count, value),
                spliced(inputs[2], first + 8u, count, value),
                spliced(inputs[3], first + 12u, count, value),
            );
        }
    }
}

fn spliced(old: vec4f, places: vec4u, count: u32, value: vec3f) -> vec4f {
    let taken = select(select(value.xxxx, value.yyyy, places == vec4(1u)), value.zzzz, places == vec4(2u));
    return select(old, taken, places < vec4(count));
}

fn run_program(first: u32, at: MeshPoint) -> Varied {
    var varied = nothing_varied();
    var stack: array<vec3f, MAX_STACK>;
    var height = 0u;
    // The first word counts the instructions. The host has bounded that count, and the height of the stack.
    for (var place = first + 1u; place <= first + 4u * word(first); place += 4u) {
        let code = word(place) & 0xffu;
        let argument = word(place) >> 8u;
        var value = bitcast<vec3f>(three_words(place + 1u));
        if code == CODE_UV {
            value = vec3(uv_at(at, argument != 0u), 0.0);
        } else if code == CODE_LOOKUP {
            height -= 1u;
            let map = load_map(argument);
            let texel = sample_map(map, map.origin + stack[height].x * map.u_axis + stack[height].y * map.v_axis);
            value = select(texel.rgb, texel.aaa, map.channel == 3u);
        } else if code == CODE_APPLY {
            height -= 1u + u32(argument >= FIRST_BINARY) + u32(argument >= FIRST_TERNARY);
            value = apply(argument, stack[height], stack[(height + 1u) % MAX_STACK], stack[(height + 2u) % MAX_STACK]);
            value = clamp(value, vec3(-GREATEST), vec3(GREATEST));
        } else if code == CODE_STORE {
            height -= 1u;
            store(&varied, argument, stack[height]);
            continue;
        }
        stack[height] = value;
        height += 1u;
    }
    return varied;
}
