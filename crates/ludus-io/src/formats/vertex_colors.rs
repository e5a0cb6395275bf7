//! Vertex colours whose range the file does not state.

/// The number that stands for white: 255 if the colours are bytes written as plain numbers, and otherwise 1.
///
/// The numbers vote, so that a few which are too bright do not darken all the rest.
pub(crate) fn white_of(numbers: impl Iterator<Item = f32>) -> f32 {
    let vote = |number: f32| i64::from(number > 2.0 && number.is_finite()) - i64::from(number > 0.0 && number <= 1.0);
    if numbers.map(vote).sum::<i64>() > 0 { 255.0 } else { 1.0 }
}
