// What a cell has learned about its lights: for some nodes of the light tree, a factor for the chance of each child. Those of
// lights that are hidden from the cell are small.
//
// An entry is two words: a byte for each child's factor, and then four bits for the children that have entries too, below the
// first of those. Zero stands for no entry.
//
// Wang, Wu, Li and Chuang 2021, "Learning to Cluster for Rendering with Many Lights", also keep a part of the tree for each cell.
#define_import_path ludus::guide_lights
#import ludus::guide_cells::bytes_of
#import ludus::guide_storage::guide_word

fn learned_factors(entry: u32) -> vec4f {
    return bytes_of(guide_word(entry));
}

fn entry_below(entry: u32, child: u32) -> u32 {
    let links = guide_word(entry + 1u);
    let earlier = countOneBits(links & ((1u << child) - 1u));
    return select(0u, (links >> 4u) + 2u * earlier, ((links >> child) & 1u) != 0u);
}
