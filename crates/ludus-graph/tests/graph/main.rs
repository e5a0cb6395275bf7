mod builds;
mod documents;
mod fixtures;
mod mistakes;
mod properties;
mod shaders;
mod updates;
