// Overlays. Each mark is one quad, blended in linear display colour after the tone curve.

struct Canvas {
    // Where the scene's picture lies, in pixels.
    corner: vec2f,
    size: vec2f,
    whole_size: vec2f,
    is_orthographic: u32,
}

@group(0) @binding(0) var<uniform> canvas: Canvas;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var image_sampler: sampler;

const MARK_LINE: u32 = 0u;
const MARK_SPRITE: u32 = 1u;
const MARK_GLYPH: u32 = 2u;

struct Mark {
    // A line's ends, or two corners of a rectangle, in pixels.
    @location(0) ends: vec4f,
    // The same corners in the image. For a line, the distances of its ends, or zeros if nothing hides it.
    @location(1) source: vec4f,
    @location(2) color: vec4f,
    @location(3) width: f32,
    @location(4) kind: u32,
}

struct Varyings {
    @builtin(position) pixel: vec4f,
    // In the image. For a line: the pixels from its middle, and its distance in a form that is linear on the screen.
    @location(0) point: vec2f,
    @location(1) color: vec4f,
    @location(2) width: f32,
    @location(3) @interpolate(flat, either) kind: u32,
}

fn screen_linear(ahead: f32) -> f32 {
    return select(1.0 / ahead, ahead, canvas.is_orthographic != 0u || ahead == 0.0);
}

@vertex
fn place(@builtin(vertex_index) number: u32, mark: Mark) -> Varyings {
    let corner = vec2(f32(number & 1u), f32(number >> 1u));
    var pixel = mix(mark.ends.xy, mark.ends.zw, corner);
    var point = mix(mark.source.xy, mark.source.zw, corner);
    if mark.kind == MARK_LINE {
        // Ends are cut square, just far enough out to close the joints of a circle. A line with no length becomes a square.
        let span = mark.ends.zw - mark.ends.xy;
        let is_dot = length(span) < 1e-3;
        let along = select(normalize(span), vec2(1.0, 0.0), is_dot);
        let aside = (corner.y - 0.5) * (mark.width + 1.0);
        pixel = mix(mark.ends.xy, mark.ends.zw, corner.x) + vec2(-along.y, along.x) * aside;
        pixel += along * ((corner.x - 0.5) * select(0.07 * (mark.width + 1.0), mark.width, is_dot));
        point = vec2(aside, screen_linear(mix(mark.source.x, mark.source.y, corner.x)));
    }
    let clip = (pixel / canvas.whole_size - 0.5) * vec2(2.0, -2.0);
    return Varyings(vec4(clip, 0.0, 1.0), point, mark.color, mark.width, mark.kind);
}

fn line_coverage(in: Varyings) -> f32 {
    let texel = vec2i((in.pixel.xy - canvas.corner) / canvas.size * vec2f(textureDimensions(scene)));
    // The farthest of the neighbours, so that a surface does not hide a line that lies on it.
    var farthest = 0.0;
    for (var number = 0; number < 9; number++) {
        let at = texel + (vec2(number % 3, number / 3) - 1) * i32(ceil(0.5 * in.width));
        farthest = max(farthest, textureLoad(scene, clamp(at, vec2(0), vec2i(textureDimensions(scene)) - 1), 0).w);
    }
    // The margin is twice the rounding of a half float.
    let is_hidden = min(screen_linear(in.point.y), 6e4) > 1.002 * farthest;
    return saturate(0.5 * in.width + 0.5 - abs(in.point.x)) * f32(!is_hidden);
}

// A stroke on the edge of the image's mask, over a dark casing. Strokes are thin, so a search beats a flood fill.
fn outline(in: Varyings) -> vec4f {
    let last = vec2i(textureDimensions(image)) - 1;
    let texel = vec2i(in.point * vec2f(last + 1));
    let own = textureLoad(image, min(texel, last), 0).x;
    let reach = min(i32(ceil(0.5 * in.width + 1.5)), 8);
    var nearest = 1e3;
    for (var y = -reach; y <= reach; y++) {
        for (var x = -reach; x <= reach; x++) {
            if textureLoad(image, clamp(texel + vec2(x, y), vec2(0), last), 0).x != own {
                nearest = min(nearest, length(vec2f(vec2(x, y))));
            }
        }
    }
    let stroke = saturate(0.5 * in.width + 1.0 - nearest);
    let casing = 0.6 * saturate(0.5 * in.width + 2.0 - nearest);
    return vec4(in.color.xyz * stroke, max(stroke, casing)) * in.color.w;
}

@fragment
fn paint(in: Varyings) -> @location(0) vec4f {
    var color = in.color;
    let texel = textureSample(image, image_sampler, in.point);
    if in.kind == MARK_LINE {
        color.w *= line_coverage(in);
    } else if in.kind == MARK_SPRITE {
        color *= texel;
    } else if in.kind == MARK_GLYPH {
        color.w *= texel.x;
    } else {
        return outline(in);
    }
    return vec4(color.xyz * color.w, color.w);
}
