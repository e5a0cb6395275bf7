// Every construct that the compiler accepts. Each invocation has random inputs, so neighbouring lanes part ways.
//
// An entry point writes up to `ROWS` rows. Those whose names begin with `exact` must give a GPU's very bits.

const ROWS: u32 = 16u;
const PRIMES = array(2u, 3u, 5u, 7u, 11u);

struct Record {
    position: vec3f,
    count: u32,
    pair: vec2i,
    rows: mat2x4f,
}

struct Options {
    offset: vec3u,
    rounds: u32,
}

// The test gives it a value on the GPU.
var<private> IS_DOUBLED: bool;

@group(0) @binding(0) var<storage> inputs: array<vec4u>;
@group(0) @binding(1) var<storage> records: array<Record>;
@group(0) @binding(2) var<storage, read_write> outputs: array<vec4u>;
@group(0) @binding(3) var<uniform> options: Options;

fn put(id: vec3u, row: u32, value: vec4u) {
    outputs[ROWS * id.x + row] = value;
}

fn put_signed(id: vec3u, row: u32, value: vec4i) {
    put(id, row, bitcast<vec4u>(value));
}

fn put_floats(id: vec3u, row: u32, value: vec4f) {
    put(id, row, bitcast<vec4u>(value));
}

// Eighths from -4 up to 4, whose sums and products are exact.
fn eighths(bits: vec4u) -> vec4f {
    return vec4f(bits & vec4(63u)) / 8.0 - 4.0;
}

// WGSL leaves the sign of a zero open.
fn put_exact(id: vec3u, row: u32, value: vec4f) {
    put_floats(id, row, select(value, vec4(0.5e-6), value == vec4(0.0)));
}

fn unit(bits: vec4u) -> vec4f {
    return (vec4f(bits >> vec4(12u)) + 0.5) / 1048576.0;
}

fn on_host(a: u32, b: vec2f) -> vec2f {
    return b.yx + f32(a % 16u);
}

@compute @workgroup_size(1)
fn exact_integers(@builtin(global_invocation_id) id: vec3u) {
    let a = inputs[id.x];
    let small = a.yzwx & vec4(7u);
    let signed = bitcast<vec4i>(a);
    let signed_small = vec4i(small) - 3;
    put(id, 0u, a + a.wzyx * a.yxwz - 9u);
    // Some divisors are zero.
    put(id, 1u, a / small + a / (a.yzwx >> small));
    put(id, 2u, a % small + a % 10u + a / 7u + a / 16u);
    put_signed(id, 3u, signed / signed_small);
    put_signed(id, 4u, signed % signed_small);
    put(id, 5u, (a << (a.yzwx & vec4(31u))) ^ (a >> small) ^ (~a & a.wwxx | small));
    put_signed(id, 6u, (signed >> small) - (-signed << small));
    put(id, 7u, min(a, a.yzwx) ^ max(a, a.zwxy) ^ clamp(a, vec4(1u << 30u), vec4(3u << 30u)) ^ abs(a));
    put_signed(id, 8u, min(signed, signed.yzwx) ^ max(signed, signed.zwxy) ^ clamp(signed, vec4(-99), vec4(1 << 30)) ^ abs(signed));
    put(id, 9u, reverseBits(a) + countOneBits(a) + dot(a, small) + u32(dot(signed, signed_small)));
    let b = small.wzyx;
    put(id, 10u, vec4u(small < b) + 2u * vec4u(small <= b) + 4u * vec4u(small > b) + 8u * vec4u(small >= b) + 16u * vec4u(small == b) + 32u * vec4u(small != b) + 64u * vec4u(a < a.yzwx));
    let c = signed_small.wzyx;
    put_signed(id, 11u, vec4i(signed_small < c) + 2 * vec4i(signed_small <= c) + 4 * vec4i(signed_small > c) + 8 * vec4i(signed_small >= c));
    let flags = vec4<bool>(small & vec4(1u));
    put(id, 12u, vec4u(vec4(all(flags.xy), any(flags.zw), flags.x == flags.y, flags.z != flags.w)) + 2u * vec4u((flags & flags.yzwx) | !flags.wxyz));
    put(id, 13u, select(a, small, flags) + select(a, b, flags.x) + vec4u(select(flags, !flags.yyxx, flags.wzyx)));
}

@compute @workgroup_size(1)
fn exact_floats(@builtin(global_invocation_id) id: vec3u) {
    let bits = inputs[id.x];
    let a = eighths(bits);
    let b = eighths(bits >> vec4(8u));
    put_exact(id, 0u, -a * b + abs(b) - 0.5 * a);
    put_exact(id, 1u, floor(a) + 16.0 * ceil(a) + 256.0 * trunc(a) + 4096.0 * round(a));
    put_exact(id, 2u, fract(a) + 4.0 * sign(a) + 16.0 * step(a, b) + a % 2.0);
    put_exact(id, 3u, min(a, b) + 8.0 * max(a, b.yzwx) + 64.0 * saturate(a) + 512.0 * clamp(b, vec4(-1.0), vec4(2.0)));
    put_exact(id, 4u, mix(a, b, a.yzwx) + mix(a, b, 0.25) + fma(a, b, a));
    put(id, 5u, vec4u(a < b) + 2u * vec4u(a <= b) + 4u * vec4u(a > b) + 8u * vec4u(a >= b) + 16u * vec4u(a == b) + 32u * vec4u(a != b));
    put(id, 6u, vec4u(a) + vec4u(abs(a) * 1e9) + bitcast<vec4u>(vec4i(100.0 * b)) + vec4u(vec4<bool>(trunc(a))));
    put_exact(id, 7u, vec4f(bits & vec4(0xffffff00u)));
    put_exact(id, 8u, vec4f(bitcast<vec4i>(bits) >> vec4(10u)) + vec4f(a < b));
    put_exact(id, 9u, vec4(cross(a.xyz, b.xyz) + reflect(a.wzy, b.xyz), dot(a, b)));
    let square = mat3x3(a.xyz, b.xyz, a.wzy);
    let wide = mat4x2(a.xy, a.zw, b.xy, b.zw);
    put_exact(id, 10u, vec4(square * b.wzy + a.yxw * square, determinant(square) + determinant(mat2x2(a.xy, b.zw))));
    put_exact(id, 11u, vec4(wide * b, (wide * transpose(wide))[1]) + a.xy * wide);
    put_exact(id, 12u, vec4(((square + square * a.w) - 2.0 * transpose(square))[bits.x % 3u], square[1][bits.y % 3u]));
}

@compute @workgroup_size(1)
fn rounded_floats(@builtin(global_invocation_id) id: vec3u) {
    let u = unit(inputs[id.x]);
    let x = 2.0 * u - 1.0;
    put_floats(id, 0u, x / (u.yzwx + 0.1));
    put_floats(id, 1u, sqrt(u) + inverseSqrt(u + 0.1));
    put_floats(id, 2u, exp(9.0 * x));
    put_floats(id, 3u, exp2(20.0 * x));
    put_floats(id, 4u, log(u) + log2(1e3 * u));
    put_floats(id, 5u, pow(3.0 * u, 4.0 * x.yzwx));
    put_floats(id, 6u, sin(3.0 * x));
    put_floats(id, 7u, cos(3.0 * x));
    put_floats(id, 8u, tan(x));
    put_floats(id, 9u, asin(x));
    put_floats(id, 10u, acos(x));
    put_floats(id, 11u, atan(9.0 * x));
    put_floats(id, 12u, atan2(x, x.yzwx));
    put_floats(id, 13u, normalize(x));
    put_floats(id, 14u, vec4(length(x), length(x.x), distance(x.xyz, u.wzy), distance(x.x, u.y)));
}

// It returns from inside two loops.
fn first_multiple(start: u32, divisor: u32) -> u32 {
    for (var outer = 0u; outer < 3u; outer++) {
        for (var inner = 0u; inner < 4u; inner++) {
            if (start + 4u * outer + inner) % divisor == 0u {
                return 4u * outer + inner;
            }
        }
    }
    return 99u;
}

fn counted(count: ptr<function, u32>, answer: bool) -> bool {
    *count += 1u;
    return answer;
}

@compute @workgroup_size(1)
fn exact_control_flow(@builtin(global_invocation_id) id: vec3u) {
    let a = inputs[id.x];
    var sums = vec4u();
    if a.x % 3u == 0u {
        sums.x = 1u;
        if a.y % 2u == 0u {
            sums.y = a.z;
            put(id, 1u, a);
        }
    } else if a.x % 3u == 1u {
        sums = a;
    } else if options.rounds > 9u {
        sums.w = 5u;
    }
    put(id, 0u, sums);

    // The counter is the same in all lanes inside the loop, and differs after it.
    var turn = 0u;
    var earlier = 0u;
    while turn < options.rounds + a.x % 5u {
        earlier = turn;
        turn++;
        if ((a.y >> turn) & 3u) == 0u {
            continue;
        }
        if ((a.z >> turn) & 7u) == 0u {
            break;
        }
        sums = sums.yzwx + turn;
    }
    put(id, 2u, sums + vec4(turn, earlier, 0u, 0u));

    var pair = a.xy;
    var steps = 0u;
    loop {
        if pair.x % 4u == 0u {
            pair.y += 1u;
            continue;
        }
        pair = pair.yx;
        continuing {
            pair.x = pair.x / 3u + 1u;
            steps += 1u;
            break if pair.x < 1000u || steps > 30u;
        }
    }
    put(id, 3u, vec4(pair, steps, first_multiple(a.z % 100u, 2u + a.w % 17u)));

    var chosen = vec4u();
    for (var place = 0u; place < 4u; place++) {
        switch a[place] % 7u {
            case 0u, 3u: { chosen.x += 1u; }
            case 1u: {
                if a.w % 2u == 0u {
                    break;
                }
                chosen.y += 2u;
            }
            case 2u: { continue; }
            case 4u, default: { chosen.z += place; }
        }
        chosen.w += 1u;
    }
    switch i32(a.x % 4u) - 2 {
        case -2: { chosen *= 3u; }
        case 1: {}
        default: { chosen += 7u; }
    }
    put(id, 4u, chosen);

    // The second operand runs only where the first leaves the result open.
    var calls = vec2u();
    var count = 0u;
    calls.x = u32(a.x % 2u == 0u && counted(&count, a.y % 2u == 0u));
    calls.y = u32(a.z % 2u == 0u || counted(&count, a.w % 2u == 0u));
    put(id, 5u, vec4(calls, count, select(1u, 2u, IS_DOUBLED)));
    if a.w % 3u == 0u {
        return;
    }
    if IS_DOUBLED && a.y % 2u == 0u {
        put_exact(id, 6u, on_host(a.x, eighths(a).zw).xyxy);
    }
    put(id, 7u, a);
}

struct Stack {
    items: array<vec2u, 5>,
    height: u32,
    is_full: bool,
}

fn push(stack: ptr<function, Stack>, item: vec2u) {
    if (*stack).is_full {
        return;
    }
    (*stack).items[(*stack).height] = item;
    (*stack).height++;
    (*stack).is_full = (*stack).height == 5u;
}

fn reversed(stack: Stack) -> Stack {
    var result = Stack();
    for (var place = stack.height; place > 0u; place--) {
        push(&result, stack.items[place - 1u]);
    }
    return result;
}

@compute @workgroup_size(1)
fn exact_memory(@builtin(global_invocation_id) id: vec3u) {
    let a = inputs[id.x];
    var stack: Stack;
    for (var turn = 0u; turn < a.x % 8u; turn++) {
        // It is zero again in each turn.
        var fresh: vec2u;
        fresh[turn % 2u] += a[turn % 4u];
        push(&stack, fresh);
    }
    let other = reversed(stack);
    put(id, 0u, vec4(other.items[a.y % 5u], other.height, u32(other.is_full)));
    var grid: array<array<u32, 3>, 2>;
    grid[a.x % 2u][a.y % 3u] = a.z;
    let cell = &grid[a.z % 2u][1];
    *cell += PRIMES[a.w % 5u];
    put(id, 1u, vec4(grid[0][1], grid[1][1], grid[a.w % 2u][a.y % 3u], grid[1][2]));

    // One record for all lanes, one for each run of forty, and one for each lane.
    var indices = array(options.rounds, id.x / 40u, a.x);
    for (var kind = 0u; kind < 3u; kind++) {
        let index = indices[kind] % 50u;
        let record = records[index];
        put(id, 2u + 2u * kind, vec4(bitcast<vec3u>(record.position), record.count) + bitcast<vec2u>(record.pair).xyyx);
        put(id, 3u + 2u * kind, bitcast<vec4u>(record.rows[a.y % 2u]) ^ vec4(bitcast<u32>(records[index].rows[a.z % 2u][a.w % 4u])));
    }
    put(id, 8u, inputs[a.z % 999u] + vec4(options.offset, options.offset[a.x % 3u]));

    // A load sees the stores before it, and none after it.
    let before = outputs[ROWS * id.x + 8u];
    if a.y % 2u == 0u {
        outputs[ROWS * id.x + 8u][a.x % 4u] = 7u;
    }
    outputs[ROWS * id.x + 8u].y += 1u;
    put(id, 9u + a.w % 3u, before ^ outputs[ROWS * id.x + 8u].yzwx);
}
