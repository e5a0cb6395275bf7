//! A material's program, as the words that `program.wgsl` reads.

use super::Packer;
use ludus_scene::material::program::{Input, Instruction};
use ludus_shading::NONE;

fn input_code(input: Input) -> u32 {
    match input {
        Input::Color => 0,
        Input::SecondColor => 1,
        Input::Weight => 2,
        Input::Roughness => 3,
        Input::RoughnessAcross => 4,
        Input::Transmission => 5,
        Input::CoatRoughness => 6,
        Input::Own { first, count } => u32::from(count << 4 | first),
    }
}

impl Packer<'_> {
    /// Appends a program, and returns the index of its first word, or [`NONE`] if it is empty.
    pub fn program(&mut self, code: &[Instruction]) -> u32 {
        let mut words = vec![code.len() as u32];
        for instruction in code {
            let (kind, argument) = match *instruction {
                Instruction::Constant(_) => (0, 0),
                Instruction::Uv { is_second } => (1, is_second.into()),
                Instruction::Lookup { map, is_alpha } => (2, self.map(Some(map), 3 * u8::from(is_alpha))),
                Instruction::Apply(operation) => (3, operation as u32),
                Instruction::Store(input) => (4, input_code(input)),
            };
            let constant = if let Instruction::Constant(value) = instruction { value.to_array() } else { [0.0; 3] };
            words.extend([argument << 8 | kind].into_iter().chain(constant.map(f32::to_bits)));
        }
        if code.is_empty() { NONE } else { self.packed.array(&words) }
    }
}
