//! Points of view: where a picture lies in the host's target, and what a camera or a shadow map sees.

pub mod eye;
pub mod viewport;
