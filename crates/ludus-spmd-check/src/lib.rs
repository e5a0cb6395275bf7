//! The tests of `ludus-spmd`. They are a crate of their own because only a build script can run the compiler and have its
//! output compiled.
#![cfg(test)]

mod constructs;
mod refusals;
