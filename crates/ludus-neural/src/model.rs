//! A model's weights, and the files that hold them. `docs/light-transformer.md` gives their layout.

use crate::description::{Architecture, Description, Stage};
use ludus_core::{Error, Location, Result};
use sha2::{Digest, Sha256};

/// An affine map. A layer norm's scales and biases are one too, with a single input.
#[derive(Clone, Debug)]
pub struct Layer {
    pub inputs: usize,
    /// By output, and then by input.
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub inputs: usize,
    pub outputs: usize,
    pub has_biases: bool,
}

impl Shape {
    fn scalars(&self) -> usize {
        (self.inputs + usize::from(self.has_biases)) * self.outputs
    }
}

fn affine(inputs: usize, outputs: usize) -> Shape {
    Shape { inputs, outputs, has_biases: true }
}

/// In the order in which the encoder runs them.
pub fn encoder_shapes(sizes: &Architecture) -> Vec<Shape> {
    let widths = [12, sizes.width / 4, sizes.width / 2, sizes.width];
    let mut shapes = Vec::from_iter(widths.windows(2).flat_map(|it| [affine(it[0], it[1]), affine(it[1], it[1])]));
    let blocks = |&Stage { channels: own, blocks, .. }: &Stage| {
        let (norm, square, convolution) =
            (affine(1, own), affine(own, own), affine(sizes.convolution_size.pow(3) * own, own));
        [
            convolution,
            square,
            norm,
            norm,
            affine(own, 3 * own),
            square,
            norm,
            affine(own, 4 * own),
            affine(4 * own, own),
        ]
        .repeat(blocks)
    };
    let mut inputs = sizes.stem_size.pow(3) * sizes.width;
    for stage in &sizes.down {
        shapes.extend([affine(inputs, stage.channels)].into_iter().chain(blocks(stage)));
        inputs = stage.channels;
    }
    for (stage, skipped) in sizes.up.iter().zip(&sizes.down).rev() {
        shapes.extend([inputs, skipped.channels].map(|it| affine(it, stage.channels)).into_iter().chain(blocks(stage)));
        inputs = stage.channels;
    }
    shapes
}

/// The layers of one block of the decoder.
pub const QUERY_BLOCK_LAYERS: usize = 12;

pub fn decoder_shapes(&Architecture { width, query_blocks, .. }: &Architecture) -> Vec<Shape> {
    let (norm, square, widen) = (affine(1, width), affine(width, width), affine(width / 8, width));
    let projection = Shape { has_biases: false, ..square };
    let block: [Shape; QUERY_BLOCK_LAYERS] = [
        norm,
        norm,
        projection,
        projection,
        projection,
        affine(3, width / 8),
        widen,
        affine(width, width / 8),
        widen,
        square,
        affine(width, 4 * width),
        affine(4 * width, width),
    ];
    [vec![affine(9, width), square], block.repeat(query_blocks), vec![affine(width, 3)]].concat()
}

#[derive(Clone, Debug)]
pub struct Model {
    pub description: Description,
    pub encoder: Vec<Layer>,
    pub decoder: Vec<Layer>,
}

fn parse_layers(bytes: &[u8], magic: &[u8; 4], sha256: &str, shapes: &[Shape]) -> Result<Vec<Layer>> {
    let refuse =
        |message: String| Err(Error::malformed(message, "export the model again, and keep its three files together"));
    let Some((header, payload)) = bytes.split_at_checked(32).filter(|(header, _)| header.starts_with(magic)) else {
        return refuse("the file does not begin as this part of a model does".into());
    };
    let [_, version, count, reserved @ ..] = bytemuck::pod_read_unaligned::<[u32; 8]>(header).map(u32::from_le);
    let wanted: usize = shapes.iter().map(Shape::scalars).sum();
    if version != 1 || reserved != [0; 5] {
        return refuse(format!("the file has version {version} or unknown flags, and this Ludus reads version 1"));
    } else if payload.len() as u64 != 4 * u64::from(count) {
        return refuse(format!(
            "the file is cut short or too long: it has {} bytes for {count} weights of four bytes each",
            payload.len()
        ));
    } else if count as usize != wanted {
        return refuse(format!("the file has {count} weights, and the architecture in model.json has {wanted}"));
    }
    let mut values = payload.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it));
    if let Some(place) = values.clone().position(|it| !it.is_finite()) {
        return refuse(format!("weight {place} is not finite"));
    } else if !format!("{:x}", Sha256::digest(bytes)).eq_ignore_ascii_case(sha256) {
        return refuse("the file's SHA-256 is not the one in model.json".into());
    }
    let layer = |&Shape { inputs, outputs, has_biases }: &Shape| {
        let weights = values.by_ref().take(inputs * outputs).collect();
        Layer {
            inputs,
            weights,
            biases: if has_biases { values.by_ref().take(outputs).collect() } else { vec![0.0; outputs] },
        }
    };
    Ok(shapes.iter().map(layer).collect())
}

impl Model {
    /// From a `model.json` with its name. `read` gives the bytes of a file beside it.
    pub fn read(name: &str, text: &str, read: impl Fn(&str) -> Result<Vec<u8>>) -> Result<Self> {
        let description = Description::parse(name, text)?;
        let part = |file: &str, magic, sha256, shapes: Vec<Shape>| {
            let place = Location::file(&std::path::Path::new(name).with_file_name(file));
            parse_layers(&read(file)?, magic, sha256, &shapes).map_err(|error| error.at(place))
        };
        let encoder =
            part("encoder.llte", b"LLTE", &description.encoder_sha256, encoder_shapes(&description.architecture))?;
        let decoder =
            part("decoder.lltd", b"LLTD", &description.decoder_sha256, decoder_shapes(&description.architecture))?;
        Ok(Self { description, encoder, decoder })
    }

    /// Ludus's own. `model/README.md` is its card.
    pub fn bundled() -> Result<Self> {
        let [encoder, decoder]: [&[u8]; 2] =
            [include_bytes!("../model/encoder.llte"), include_bytes!("../model/decoder.lltd")];
        let read = |file: &str| Ok(if file == "encoder.llte" { encoder } else { decoder }.to_vec());
        Self::read("model.json", include_str!("../model/model.json"), read)
    }
}

impl Layer {
    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// The map that applies `first` and then this one, found in double precision.
    pub fn after(&self, first: &Self) -> Self {
        let rows = || self.weights.chunks(self.inputs);
        let dot = |row: &[f32], column: &[f32], stride: usize| {
            row.iter().zip(column.iter().step_by(stride)).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>()
        };
        let weights =
            rows().flat_map(|row| (0..first.inputs).map(move |it| dot(row, &first.weights[it..], first.inputs) as f32));
        let biases = rows().zip(&self.biases).map(|(row, &own)| (dot(row, &first.biases, 1) + f64::from(own)) as f32);
        Self { inputs: first.inputs, weights: weights.collect(), biases: biases.collect() }
    }

    pub fn without_biases(&self) -> Self {
        Self { biases: vec![0.0; self.outputs()], ..self.clone() }
    }

    /// As shaders read it. For each four inputs, there is a row of weights for each output; the biases follow. Zeros
    /// fill both counts up to multiples of four. A layer norm has its scales and then its biases.
    pub fn rows(&self) -> Vec<[f32; 4]> {
        let outputs = self.outputs().next_multiple_of(4);
        let weight = |output: usize, input: usize| {
            self.weights.get(output * self.inputs + input).filter(|_| input < self.inputs).copied().unwrap_or(0.0)
        };
        let mut values = match self.inputs {
            1 => self.weights.clone(),
            _ => Vec::from_iter((0..self.inputs).step_by(4).flat_map(|first| {
                (0..outputs).flat_map(move |output| (first..first + 4).map(move |input| weight(output, input)))
            })),
        };
        values.extend(&self.biases);
        bytemuck::pod_collect_to_vec(&values)
    }
}
