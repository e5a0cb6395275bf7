//! What some functions of the scene shader API compute, by other methods or in double precision.

pub mod bessel;
pub mod metropolis;
pub mod polarization;
pub mod spectrum;
