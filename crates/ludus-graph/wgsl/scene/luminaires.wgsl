// The end of the chapter in `luminaire.wgsl`: what needs the scene.
#define_import_path scene::luminaires
#import ludus::luminaire::{LuminaireInfo, load_luminaire}
#import ludus::storage::header
#import scene::launch::{SCENE_DATA_LIGHTS, has_scene_data}

/// Those that are enabled. Without the member `lights`, there are none.
fn get_luminaire_count() -> u32 {
    return select(0u, header.luminaire_count, has_scene_data(SCENE_DATA_LIGHTS));
}

/// In the World's order.
fn get_luminaire_info(index: u32) -> LuminaireInfo {
    if index >= get_luminaire_count() {
        return LuminaireInfo();
    }
    return load_luminaire(index);
}
