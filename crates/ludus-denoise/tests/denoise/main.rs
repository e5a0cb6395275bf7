//! The networks, on each device, against a plain evaluation of the same weights.

mod archives;
mod filters;
mod plain;
