//! Random networks, and the plainest way to run them. It shares nothing with the crate.

use glam::Vec3;
use ludus_math::random::Stream;
use ludus_scene::{Guide, RgbImage};

pub struct Layer {
    name: String,
    shape: [usize; 2],
    weights: Vec<f32>,
    biases: Vec<f32>,
}

/// Intel's shape and names, with odd widths. With 12 inputs and 16 outputs, it has the ends of the built-in one.
pub fn random_network(inputs: usize, outputs: usize) -> Vec<Layer> {
    let encoder =
        [("0", inputs, 20), ("1", 20, 7), ("2", 7, 17), ("3", 17, 9), ("4", 9, 5), ("5a", 5, 33), ("5b", 33, 6)];
    let decoder = [
        ("4a", 6 + 9, 8),
        ("3a", 8 + 17, 5),
        ("2a", 5 + 7, 18),
        ("2b", 18, 6),
        ("1a", 6 + inputs, 10),
        ("0", 10, outputs),
    ];
    let mut stream = Stream::new(5);
    let mut layer = |way: &str, (name, from, to): (&str, usize, usize)| {
        let reach = if (way, name) == ("dec", "0") { 0.5 } else { 2.2 } / ((9 * from) as f32).sqrt();
        let weights = (0..9 * from * to).map(|_| reach * (2.0 * stream.float() - 1.0)).collect();
        Layer {
            name: format!("{way}_conv{name}"),
            shape: [to, from],
            weights,
            biases: (0..to).map(|_| 0.2 * stream.float()).collect(),
        }
    };
    let mut layers = Vec::from(encoder.map(|it| layer("enc", it)));
    layers.extend(decoder.map(|it| layer("dec", it)));
    layers
}

pub fn archive(layers: &[Layer]) -> Vec<u8> {
    let (mut data, mut table) =
        (vec![0xd7, 0x41, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0], (2 * layers.len() as u32).to_le_bytes().to_vec());
    for Layer { name, shape: [to, from], weights, biases } in layers {
        for (part, shape, layout, values) in
            [("weight", &[*to, *from, 3, 3][..], "oihw", weights), ("bias", &[*to], "x", biases)]
        {
            let name = format!("{name}.{part}");
            table.extend((name.len() as u16).to_le_bytes().into_iter().chain(name.bytes()).chain([shape.len() as u8]));
            table.extend(shape.iter().flat_map(|&side| (side as u32).to_le_bytes()).chain(layout.bytes()).chain(*b"f"));
            table.extend((data.len() as u64).to_le_bytes());
            data.extend(values.iter().flat_map(|it| it.to_le_bytes()));
        }
    }
    let offset = (data.len() as u64).to_le_bytes();
    data[4..12].copy_from_slice(&offset);
    [data, table].concat()
}

/// Noise over a ramp of many stops, with a black corner.
pub fn picture([width, height]: [u32; 2]) -> (RgbImage, Vec<Guide>) {
    let mut stream = Stream::new(9);
    let mut vector = || Vec3::from([(); 3].map(|()| stream.float()));
    let pixel = |index: u32| {
        let brightness = if index % width < 20 && index / width < 20 {
            0.0
        } else {
            (10.0 * (index % width) as f32 / width as f32).exp2()
        };
        (brightness * vector(), Guide::new(vector(), 2.0 * vector() - 1.0))
    };
    let (pixels, guides) = (0..width * height).map(pixel).unzip();
    (RgbImage { width, height, pixels }, guides)
}

/// Rows of pixels of channels.
type Tensor = Vec<Vec<Vec<f32>>>;

fn tensor([width, height]: [usize; 2], pixel: impl Fn(usize, usize) -> Vec<f32>) -> Tensor {
    (0..height).map(|y| (0..width).map(|x| pixel(x, y)).collect()).collect()
}

fn size_of(tensor: &Tensor) -> [usize; 2] {
    [tensor[0].len(), tensor.len()]
}

fn neighbor(tensor: &Tensor, x: usize, y: usize, tap: usize) -> Option<&Vec<f32>> {
    tensor.get((y + tap / 3).checked_sub(1)?)?.get((x + tap % 3).checked_sub(1)?)
}

fn convolved(source: &Tensor, layer: &Layer) -> Tensor {
    tensor(size_of(source), |x, y| {
        let mut sums = layer.biases.clone();
        for (tap, pixel) in (0..9).filter_map(|tap| Some((tap, neighbor(source, x, y, tap)?))) {
            for (sum, weights) in sums.iter_mut().zip(layer.weights.chunks(9 * layer.shape[1])) {
                *sum += pixel.iter().zip(weights[tap..].iter().step_by(9)).map(|(a, b)| a * b).sum::<f32>();
            }
        }
        sums.into_iter().map(|it| if layer.name == "dec_conv0" { it } else { it.max(0.0) }).collect()
    })
}

pub fn level(light: f32) -> f32 {
    let curved = match f64::from(light) {
        dim @ ..1.579e-6 => 1412.838 * dim,
        middle @ ..0.032209 => 1.645932 * middle.powf(0.431385) - 0.002941,
        bright => 0.192653 * (bright + 0.00626).ln() + 0.99862,
    };
    (curved / 3.135119) as f32
}

pub fn exposure(RgbImage { width, height, pixels }: &RgbImage) -> f32 {
    let bins = |side: u32| {
        (0..side.div_ceil(16)).map(move |it| it * side / side.div_ceil(16)..(it + 1) * side / side.div_ceil(16))
    };
    let means = bins(*height).flat_map(|rows| bins(*width).map(move |columns| (rows.clone(), columns))).map(
        |(rows, columns)| {
            let sum: Vec3 =
                rows.clone().flat_map(|y| columns.clone().map(move |x| pixels[(y * width + x) as usize])).sum();
            sum.dot(Vec3::new(0.212671, 0.71516, 0.072169)) / (rows.len() * columns.len()) as f32
        },
    );
    let logarithms = Vec::from_iter(means.filter(|&it| it > 0.0).map(f32::ln));
    0.18 / (logarithms.iter().sum::<f32>() / logarithms.len() as f32).exp()
}

/// The level of each channel of each pixel.
pub fn filtered(layers: &[Layer], noisy: &RgbImage, guides: &[Guide]) -> Vec<f32> {
    let ([width, height], exposure) = ([noisy.width as usize, noisy.height as usize], exposure(noisy));
    let inputs = tensor([width, height].map(|it| it.next_multiple_of(16)), |x, y| {
        let (Some(light), true) = (noisy.pixels.get(y * width + x), x < width) else {
            return vec![0.0; layers[0].shape[1]];
        };
        let (albedo, normal) = (guides[y * width + x].albedo(), guides[y * width + x].normal());
        let all =
            [(light * exposure).map(level), albedo, 0.5 * normal + 0.5, albedo.map(|it| 0.25 * (it + 0.02).ln() + 1.0)];
        all.iter().flat_map(Vec3::to_array).take(layers[0].shape[1]).collect()
    });
    let (mut last, mut skipped) = (inputs.clone(), vec![inputs.clone()]);
    for layer in layers {
        if layer.name.starts_with("dec") && layer.name.ends_with('a') {
            let fine = skipped.pop().unwrap();
            last = tensor(size_of(&fine), |x, y| [&last[y / 2][x / 2][..], &fine[y][x]].concat());
        }
        last = convolved(&last, layer);
        if matches!(layer.name.strip_prefix("enc_conv"), Some("1" | "2" | "3" | "4")) {
            let greatest = |x: usize, y: usize, channel: usize| {
                (0..4).map(|it| last[2 * y + it / 2][2 * x + it % 2][channel]).fold(0.0, f32::max)
            };
            last = tensor(size_of(&last).map(|it| it / 2), |x, y| {
                (0..layer.shape[0]).map(|it| greatest(x, y, it)).collect()
            });
            skipped.extend((layer.name != "enc_conv4").then(|| last.clone()));
        }
    }
    let level_at = |x: usize, y: usize, channel: usize| match &last[y][x][..] {
        own @ [_, _, _] => own[channel],
        own => {
            let terms = [own[channel]]
                .into_iter()
                .chain((0..9).map(|tap| neighbor(&inputs, x, y, tap).map_or(0.0, |it| it[channel])));
            let weights = own[6..].iter().map(|it| it.exp());
            let level =
                terms.zip(weights.clone()).map(|(a, b)| a * b).sum::<f32>() / weights.sum::<f32>() + own[3 + channel];
            if inputs[y][x][channel] == 0.0 { level.min(2.0 * level - 0.02) } else { level }
        }
    };
    (0..3 * width * height).map(|it| level_at(it / 3 % width, it / 3 / width, it % 3).max(0.0)).collect()
}
