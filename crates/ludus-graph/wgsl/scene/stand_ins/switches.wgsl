#define_import_path scene::switches
const WATCHES: bool = true;
