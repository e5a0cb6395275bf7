//! Refusing numbers that cannot be rendered.

use glam::Vec3;
use ludus_core::{Error, Result};

pub fn check_color(name: &str, color: Vec3) -> Result<()> {
    if color.is_finite() && color.min_element() >= 0.0 {
        return Ok(());
    }
    Err(Error::invalid_scene(format!("the {name} is {color}"), "use finite numbers that are not negative"))
}

pub fn check_range(name: &str, value: f32, least: f32, greatest: f32) -> Result<()> {
    if (least..=greatest).contains(&value) {
        return Ok(());
    }
    let bounds =
        if greatest == f32::MAX { format!("of at least {least}") } else { format!("from {least} to {greatest}") };
    Err(Error::invalid_scene(format!("the {name} is {value:?}"), format!("use a number {bounds}")))
}
