// The stages of `path.wgsl` with their rays, for a path that is traced alone.
#define_import_path ludus::whole_path
#import ludus::caustic_search::add_caustic
#import ludus::connection::{Connections, TO_SOURCE, add_further_visible, add_if_visible}
#import ludus::features::HAS_CAUSTICS
#import ludus::path::shade
#import ludus::path_state::{Path, filter_for}
#import ludus::traversal::trace_closest

// Follows the ray to its hit and scatters there. Returns whether the path goes on.
fn extend_path(path: ptr<function, Path>, depth: u32) -> bool {
    var connections = Connections();
    let goes_on = shade(path, trace_closest((*path).ray, filter_for(*path)), depth, &connections);
    // The shadow rays wait until the vertex is done with, so that their walks need not hold it in registers.
    add_if_visible(path, TO_SOURCE, connections.to_source);
    add_further_visible(path, connections);
    if HAS_CAUSTICS && connections.caustic.leaf != 0u {
        add_caustic(path, connections.caustic);
    }
    return goes_on;
}
