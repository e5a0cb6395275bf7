#define_import_path hook::lighting
#import ludus::raster::LitSurface

fn ludus_entry(in: LitSurface) -> vec3f {
    return in.emission + in.reflected;
}
