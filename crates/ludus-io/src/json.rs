//! Places in JSON text.

use ludus_scene::Location;
use serde_json::{Value, value::RawValue};
use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;

/// Where the value at a path such as `meshes/0/primitives/1` begins, or the nearest one above it that exists.
pub fn locate(file: &Path, text: &str, pointer: &str) -> Location {
    let mut value = text;
    for step in pointer.split('/') {
        let item = |index: usize| serde_json::from_str::<Vec<&RawValue>>(value).ok()?.get(index).copied();
        let member = || serde_json::from_str::<HashMap<String, &RawValue>>(value).ok()?.remove(step);
        value = step.parse().ok().and_then(item).or_else(member).map_or(value, RawValue::get);
    }
    let before = &text[..value.as_ptr().addr() - text.as_ptr().addr()];
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    Location::new(file.display(), Some(before.matches('\n').count() as u32 + 1), Some(column as u32))
}

/// The same JSON, with each whole number such as `6.0` or `6e0` spelled `6`, which is the only spelling that serde takes
/// for an integer. Spaces keep what follows in its column.
pub(crate) fn with_plain_integers(text: &str) -> Cow<'_, str> {
    let (bytes, mut plain, mut copied, mut at) = (text.as_bytes(), String::new(), 0, 0);
    while let Some(&first) = bytes.get(at) {
        let start = at;
        at += 1;
        if first == b'"' {
            while let Some(step) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                at += step + 1;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            }
        } else if first == b'-' || first.is_ascii_digit() {
            at += bytes[at..]
                .iter()
                .take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-'))
                .count();
            if let Some(number) = whole_number(&text[start..at]) {
                _ = write!(plain, "{}{number:<width$}", &text[copied..start], width = (at - start).min(64));
                copied = at;
            }
        }
    }
    if copied == 0 { text.into() } else { (plain + &text[copied..]).into() }
}

/// The value of a JSON number that has a fraction or an exponent, if it is whole and not negative.
fn whole_number(word: &str) -> Option<u64> {
    let may_be_whole = word.contains(['e', 'E']) || (word.ends_with('0') && word.contains('.'));
    let number: f64 = may_be_whole.then(|| serde_json::from_str(word).ok())??;
    (number.is_sign_positive() && number.fract() == 0.0 && number < 9e15).then_some(number as u64)
}

/// Each value in an object that is neither an object nor null, as text, with its path.
pub fn flattened(value: &Value) -> Vec<(String, String)> {
    let of_member = |(name, member): (&String, &Value)| match member {
        Value::Null => Vec::new(),
        Value::Object(_) => {
            flattened(member).into_iter().map(|(path, text)| (format!("{name}.{path}"), text)).collect()
        }
        _ => vec![(name.clone(), member.to_string())],
    };
    value.as_object().into_iter().flatten().flat_map(of_member).collect()
}
