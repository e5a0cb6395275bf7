#define_import_path hook::surface
#import ludus::raster::SurfaceSample

fn ludus_entry(in: SurfaceSample) -> SurfaceSample {
    return in;
}
