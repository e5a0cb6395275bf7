// The links of the four-wide BVH. A link is a node's index, a leaf, an instance, or one of two markers.
#define_import_path ludus::links

const LEAF: u32 = 0x80000000u;
// In a leaf's link, this marks that the next quad belongs to it too. The bits below it hold the first stored triangle.
const TWO_QUADS: u32 = 0x20000000u;
const INSTANCE: u32 = 0xc0000000u;
// On the stack, this marks the return from an instance to world space.
const LEAVE_INSTANCE: u32 = 0xfffffffeu;
// The bottom of the stack, and the link of an unused child.
const DONE: u32 = 0xffffffffu;

fn first_triangle_of(leaf: u32) -> u32 {
    return leaf % TWO_QUADS;
}

// The leaf that holds the rest of a leaf after its first quad, or `DONE`.
fn after_quad(leaf: u32) -> u32 {
    return select(DONE, (leaf | 1u) + 1u - TWO_QUADS, (leaf & TWO_QUADS) != 0u);
}

// The same, after its first triangle.
fn after_triangle(leaf: u32) -> u32 {
    return select(after_quad(leaf), leaf + 1u, leaf % 2u == 0u);
}
