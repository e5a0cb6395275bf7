// Choosing a light for a point, as the estimator's settings say, and the density of that choice. The scene shader API
// calls these functions too.
#define_import_path ludus::light_selection
#import ludus::bsdf::transmits
#import ludus::emission::emission_of
#import ludus::features::USES_LIGHT_TREE
#import ludus::light::select_light
#import ludus::light_tree::{Outlook, Receiver, SourceChoice, choose_leaf, leaf_pmf_over_area}
#import ludus::path_vertex::Vertex
#import ludus::surface::SurfacePoint

fn receiver_at(here: Vertex) -> Receiver {
    return Receiver(here.surface.position, select(here.frame[2], vec3(0.0), transmits(here.bsdf)));
}

// `bits` are for the point on the source. The light tree takes its choice from them too, and needs no `source_bits`.
// `entry` is what a guide has learned about the tree's root, or zero.
fn choose_source(receiver: Receiver, bits: vec2u, source_bits: u32, entry: u32) -> SourceChoice {
    if USES_LIGHT_TREE {
        return choose_leaf(receiver, bits, entry);
    }
    let choice = select_light(source_bits);
    return SourceChoice(choice.index, choice.pmf, bits, Outlook(), 1.0);
}

// The density over area with which `choose_source` and then `sample_incident` draw a point that gives off light.
fn emitter_pdf_area(receiver: Receiver, surface: SurfacePoint) -> f32 {
    if USES_LIGHT_TREE {
        return leaf_pmf_over_area(receiver, surface.at);
    }
    return emission_of(surface.material).pmf_over_area;
}
