#define_import_path hook::vertex
#import ludus::raster::SceneVertex

fn ludus_entry(in: SceneVertex) -> SceneVertex {
    return in;
}
