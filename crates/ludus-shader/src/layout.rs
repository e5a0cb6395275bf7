//! Host structs that have a twin in WGSL.
//!
//! The tracer's scene has only four storage bindings, so its tables share one array of 16-byte rows. The WGSL that unpacks a
//! record from its rows is generated from the host's own layout, and a test compares that layout with the WGSL struct.

use bytemuck::Pod;
use std::fmt::Write;

/// A type that a record can hold.
pub trait Field {
    const IS_INTEGER: bool = false;

    /// A WGSL expression for the field, given one for each of its words.
    fn from_words(word: &dyn Fn(usize) -> String) -> String;
}

impl Field for u32 {
    const IS_INTEGER: bool = true;

    fn from_words(word: &dyn Fn(usize) -> String) -> String {
        word(0)
    }
}

impl Field for f32 {
    fn from_words(word: &dyn Fn(usize) -> String) -> String {
        format!("bitcast<f32>({})", word(0))
    }
}

/// A vector, or a matrix as an array of its columns.
impl<T: Field, const N: usize> Field for [T; N] {
    const IS_INTEGER: bool = T::IS_INTEGER;

    fn from_words(word: &dyn Fn(usize) -> String) -> String {
        let stride = size_of::<T>() / 4;
        let elements: Vec<_> = (0..N).map(|index| T::from_words(&|k| word(index * stride + k))).collect();
        let constructor = if stride == 1 { format!("vec{N}") } else { format!("mat{N}x{stride}") };
        format!("{constructor}({})", elements.join(", "))
    }
}

pub struct FieldLayout {
    pub name: &'static str,
    pub offset: usize,
    pub is_integer: bool,
    pub from_words: fn(&dyn Fn(usize) -> String) -> String,
}

pub trait Record: Pod {
    const NAME: &str;
    const FIELDS: &[FieldLayout];
    const ROWS: usize = size_of::<Self>() / 16;
}

/// Defines records. Each is padded with as many words as follow the `+`, to a whole number of rows.
#[macro_export]
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($field:ident: $ty:ty,)* } + $padding:literal)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        pub struct $name {
            $(pub $field: $ty,)*
            pub padding: [u32; $padding],
        }

        impl $crate::layout::Record for $name {
            const NAME: &str = stringify!($name);
            const FIELDS: &[$crate::layout::FieldLayout] = &[$($crate::layout::FieldLayout {
                name: stringify!($field),
                offset: std::mem::offset_of!($name, $field),
                is_integer: <$ty as $crate::layout::Field>::IS_INTEGER,
                from_words: <$ty as $crate::layout::Field>::from_words,
            }),*];
        }
    )*};
}

/// The WGSL function `load_NAME(index)`, for a table whose first row is in the header's field `NAMEs`.
///
/// An integer that is zero in every record, or all ones in every record, becomes a constant. That is how a kernel
/// loses the code for a map or a feature that no record uses.
pub fn loader<R: Record>(records: &[R]) -> String {
    let words: &[u32] = bytemuck::cast_slice(records);
    let is_always = |place: usize, value: u32| words.iter().skip(place).step_by(4 * R::ROWS).all(|&word| word == value);
    let (name, table) = (R::NAME, R::NAME.to_lowercase());
    let mut text = format!("fn load_{table}(index: u32) -> {name} {{\n");
    for row in 0..R::ROWS {
        let _ =
            writeln!(text, "    let row_{row}_words = record_row(header.{table}s + {}u * index + {row}u);", R::ROWS);
    }
    text += &format!("    var record: {name};\n");
    for field in R::FIELDS {
        let word = |k: usize| {
            let place = field.offset / 4 + k;
            match [0, u32::MAX].into_iter().find(|&value| field.is_integer && is_always(place, value)) {
                Some(constant) => format!("{constant}u"),
                None => format!("row_{}_words[{}]", place / 4, place % 4),
            }
        };
        let _ = writeln!(text, "    record.{} = {};", field.name, (field.from_words)(&word));
    }
    text + "    return record;\n}\n"
}

/// For tests: compares a record with the struct of its name in a module, by field name and offset.
#[track_caller]
pub fn assert_twins<R: Record>(module: &naga::Module) {
    let twin = crate::struct_layout(module, R::NAME).map(|(fields, size)| (fields, size.next_multiple_of(16) as usize));
    let host = R::FIELDS.iter().map(|field| (field.name.to_owned(), field.offset as u32)).collect();
    assert_eq!(Some((host, size_of::<R>())), twin, "{}", R::NAME);
}
