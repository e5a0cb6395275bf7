// What the pool holds. `photons` in the library has room for exactly this.
const LIGHT_CAPACITY = 32768u;
const PATH_CAPACITY = 131072u;
const DEPTH_CAPACITY = 4u;

// The manifest has their messages.
const PHOTON_CAPACITY_FAILURE = 32u;
const PHOTON_CAMERA_FAILURE = 33u;
const PHOTON_MATERIAL_FAILURE = 34u;

const PHOTON_SCOPE = 1u;
const GATHER_SCOPE = 2u;
const TEMPORAL_SCOPE = 3u;
const SPATIAL_SCOPE = 4u;
const CAUSTIC_SCOPE = 5u;
const SHADE_SCOPE = 6u;
