//! From a stage and an eye to draw calls. [`list`] culls and sorts, [`batching`] groups instances, and [`authored`]
//! draws the result with a render graph's own shaders.

pub mod authored;
pub mod batching;
pub mod list;
