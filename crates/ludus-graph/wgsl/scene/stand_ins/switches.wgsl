#define_import_path scene::switches
const WATCHES: bool = true;
const SCANS_LINES: bool = false;
