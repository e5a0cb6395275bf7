//! Passes that trace rays: their kernels, their scene, their progress from frame to frame and their failures.

pub mod progress;
pub mod ray_pass;
pub mod scene;
pub mod status;
