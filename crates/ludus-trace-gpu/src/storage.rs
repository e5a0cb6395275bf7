//! The scene's bindings, as WGSL. An array that is too large for one binding is paged over several.

use crate::texel_pool::POOL_SIDE;
use std::fmt::Write;

/// Each array's accessor and element type, in binding order.
const ARRAYS: [(&str, &str, u64); 4] =
    [("node_row", "vec4u", 16), ("triangle_row", "vec4u", 16), ("record_row", "vec4u", 16), ("word", "u32", 4)];

/// The header and the two texel pools come first.
pub const FIRST_PAGE_BINDING: u32 = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Paging {
    /// A power of two.
    pub page_bytes: u64,
    /// The number of pages of each array. Even an empty array has one page.
    pub pages: [u32; 4],
}

impl Paging {
    pub fn new(array_bytes: [u64; 4], max_binding_bytes: u64) -> Self {
        let page_bytes = 1 << max_binding_bytes.min(1 << 33).ilog2();
        Self { page_bytes, pages: array_bytes.map(|bytes| bytes.div_ceil(page_bytes).max(1) as u32) }
    }

    pub fn page_count(&self) -> u32 {
        self.pages.iter().sum()
    }

    /// The module `ludus::storage`.
    pub fn wgsl(&self) -> String {
        let mut text = format!(
            "#define_import_path ludus::storage
#import ludus::records::SceneHeader
const POOL_SIDE: u32 = {POOL_SIDE}u;
@group(0) @binding(0) var<uniform> header: SceneHeader;
@group(0) @binding(1) var byte_texels: texture_2d_array<f32>;
@group(0) @binding(2) var float_texels: texture_2d_array<f32>;
fn light_node_row(index: u32) -> vec4u {{ return record_row(index); }}
"
        );
        let mut first_binding = FIRST_PAGE_BINDING;
        for ((name, element, element_bytes), pages) in ARRAYS.into_iter().zip(self.pages) {
            let (mut body, page_elements) = (String::new(), self.page_bytes / element_bytes);
            for page in (0..pages).rev() {
                let binding = first_binding + page;
                let _ = writeln!(
                    text,
                    "@group(0) @binding({binding}) var<storage, read> {name}_{page}_page: array<{element}>;"
                );
                let start = u64::from(page) * page_elements;
                let _ = match page {
                    0 => writeln!(body, "    return {name}_0_page[index];"),
                    _ => writeln!(body, "    if index >= {start}u {{ return {name}_{page}_page[index - {start}u]; }}"),
                };
            }
            let _ = writeln!(text, "fn {name}(index: u32) -> {element} {{\n{body}}}");
            first_binding += pages;
        }
        text
    }
}
