#define_import_path hook::coverage
#import ludus::raster::Coverage

fn ludus_entry(in: Coverage) -> f32 {
    return in.alpha;
}
