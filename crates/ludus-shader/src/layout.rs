//! Host structs that a WGSL struct mirrors. A test compares the two layouts.
//!
//! The structs of the WGSL library itself need none of this: `ludus-shading` generates them.

use bytemuck::Pod;

pub trait Record: Pod {
    const NAME: &str;
    /// Each field's name and offset.
    const FIELDS: &[(&str, usize)];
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
            const FIELDS: &[(&str, usize)] = &[$((stringify!($field), std::mem::offset_of!($name, $field))),*];
        }
    )*};
}

/// For tests: compares a record with the struct of its name in a module, by field name and offset.
#[track_caller]
pub fn assert_twins<R: Record>(module: &naga::Module) {
    let twin = crate::struct_layout(module, R::NAME).map(|(fields, size)| (fields, size.next_multiple_of(16) as usize));
    let host = R::FIELDS.iter().map(|&(name, offset)| (name.to_owned(), offset as u32)).collect();
    assert_eq!(Some((host, size_of::<R>())), twin, "{}", R::NAME);
}
