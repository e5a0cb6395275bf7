//! The directives that change the current transform, and the choice of a time for what moves.

use super::Importer;
use super::lexer::{Lexer, Place, Token};
use super::params::Motion;
use glam::{DAffine3, DMat4, DVec3};
use ludus_core::Result;
use ludus_scene::{Extent, affine_from_matrix, check_transform};

/// The times that `ActiveTransform` chooses among.
#[derive(Clone, Copy, Default, PartialEq)]
enum Active {
    #[default]
    All,
    Start,
    End,
}

/// The current transform. It may be singular, since only what it places can tell whether that matters.
#[derive(Clone, Default)]
pub struct Transforms {
    pub motion: Motion,
    active: Active,
}

impl Transforms {
    /// Follows the directive `name`, or refuses it as unknown.
    pub fn apply(&mut self, lexer: &mut Lexer, name: &str, place: &Place) -> Result<()> {
        let step = match name {
            "Identity" => DAffine3::IDENTITY,
            "Translate" => DAffine3::from_translation(lexer.numbers()?.into()),
            "Scale" => DAffine3::from_scale(lexer.numbers()?.into()),
            "Rotate" => rotation(lexer.numbers()?, place)?,
            "LookAt" => look_at(lexer.numbers()?, place)?,
            "Transform" | "ConcatTransform" => affine_from_matrix(DMat4::from_cols_array(&lexer.numbers()?))?,
            "ActiveTransform" => {
                self.active = match lexer.token {
                    Token::Word(b"All") => Active::All,
                    Token::Word(b"StartTime") => Active::Start,
                    Token::Word(b"EndTime") => Active::End,
                    _ => {
                        return Err(
                            lexer.expected("`All`, `StartTime` or `EndTime`", "write one of the three, without quotes")
                        );
                    }
                };
                return lexer.advance();
            }
            _ => {
                let help = "check its spelling and its capitals, and the count of values just before it";
                return Err(place.error(format!("{} is not a pbrt-v4 directive", Token::Word(name.as_bytes())), help));
            }
        };
        let stepped = |current: DAffine3, other_time: Active| match name {
            _ if self.active == other_time => Ok(current),
            "Identity" | "Transform" => Ok(step),
            _ => Extent::of(&(current * step)).map(|_| current * step),
        };
        let end = self.motion.end.as_deref().copied().unwrap_or(self.motion.start);
        let (start, end) = (stepped(self.motion.start, Active::End)?, stepped(end, Active::Start)?);
        self.motion = Motion { start, end: (end != start).then(|| end.into()) };
        Ok(())
    }
}

impl Motion {
    pub fn inverse(&self) -> Result<Self> {
        let inverse = |transform: &DAffine3| check_transform(transform).map(|()| transform.inverse());
        Ok(Self { start: inverse(&self.start)?, end: self.end.as_deref().map(inverse).transpose()?.map(Box::new) })
    }
}

impl Importer<'_> {
    /// Where a camera, a shape or an instance is while the shutter is open. Nothing moves outside the `TransformTimes`.
    pub fn pose(&mut self, motion: &Motion, place: &Place) -> DAffine3 {
        let ([open, close], [first, last]) = (self.shutter, self.description.transform_times.unwrap_or([0.0, 1.0]));
        match &motion.end {
            Some(end) if open >= last && close > first => return **end,
            Some(_) if close > first => {
                self.report.loss(place, "there is no motion blur: what moves stays where it is at its start time")
            }
            _ => {}
        }
        motion.start
    }
}

pub fn is_mirror(transform: &DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0 && check_transform(transform).is_ok()
}

/// Whether a transform keeps angles: it only turns, mirrors, moves and scales evenly.
pub fn keeps_angles(transform: &DAffine3) -> bool {
    let products = transform.matrix3.transpose() * transform.matrix3;
    products.abs_diff_eq(glam::DMat3::IDENTITY * products.x_axis.x, 2e-3 * products.x_axis.x)
}

fn rotation([degrees, x, y, z]: [f64; 4], place: &Place) -> Result<DAffine3> {
    match DVec3::new(x, y, z).try_normalize() {
        Some(axis) => Ok(DAffine3::from_axis_angle(axis, degrees.to_radians())),
        None if degrees == 0.0 => Ok(DAffine3::IDENTITY),
        None => Err(place.error("the axis of the rotation is zero", "give it a direction")),
    }
}

/// Camera space from world space, where the camera looks along +Z and +X is up cross forward.
fn look_at(numbers: [f64; 9], place: &Place) -> Result<DAffine3> {
    let [eye, target, up] = [0, 3, 6].map(|first| DVec3::from_slice(&numbers[first..]));
    let forward = (target - eye).normalize_or_zero();
    let right = up.cross(forward).try_normalize().ok_or_else(|| {
        place.error("LookAt is singular", "keep the eye off the target, and the up vector off the line between them")
    })?;
    Ok(DAffine3::from_cols(right, forward.cross(right), forward, eye).inverse())
}
