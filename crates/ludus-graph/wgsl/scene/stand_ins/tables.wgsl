#define_import_path ludus::tables
#import ludus::records::{Light, Map, Material, Placement}
fn load_material(index: u32) -> Material { var record: Material; return record; }
fn load_map(index: u32) -> Map { var record: Map; return record; }
fn load_placement(index: u32) -> Placement { var record: Placement; return record; }
fn load_light(index: u32) -> Light { var record: Light; return record; }
