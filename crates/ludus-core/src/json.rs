//! Places in JSON text.

use crate::Location;
use serde_json::Value;
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::collections::HashMap;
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
pub fn with_plain_integers(text: &str) -> String {
    let (bytes, mut plain, mut copied, mut at) = (text.as_bytes(), String::with_capacity(text.len()), 0, 0);
    while at < bytes.len() {
        let start = at;
        at += 1;
        if bytes[start] == b'"' {
            while let Some(step) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
                at += step + 1;
                if bytes[at - 1] == b'"' {
                    break;
                }
                at += 1;
            }
        } else if matches!(bytes[start], b'-' | b'0'..=b'9') {
            let (mut point, mut is_whole, mut has_exponent) = (None, true, false);
            while at < bytes.len() {
                match bytes[at] {
                    b'.' if point.is_none() => point = Some(at),
                    b'e' | b'E' | b'+' | b'-' => has_exponent = true,
                    b'1'..=b'9' => is_whole &= point.is_none(),
                    b'0' => {}
                    _ => break,
                }
                at += 1;
            }
            let digits: Option<Cow<str>> = match point {
                // No integer of these formats is negative, and a negative zero must stay one.
                _ if bytes[start] == b'-' => None,
                _ if has_exponent => {
                    let number = serde_json::from_str::<f64>(&text[start..at]).ok();
                    number.filter(|it| it.fract() == 0.0 && *it < 9e15).map(|it| it.to_string().into())
                }
                Some(point) if is_whole && point + 1 < at => Some(text[start..point].into()),
                _ => None,
            };
            if let Some(digits) = digits {
                plain.push_str(&text[copied..start]);
                plain.push_str(&digits);
                (digits.len()..at - start).for_each(|_| plain.push(' '));
                copied = at;
            }
        }
    }
    plain + &text[copied..]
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
