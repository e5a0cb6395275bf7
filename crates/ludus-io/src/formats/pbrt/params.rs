//! Parameter lists, such as `"float radius" [ 2 ]`. Each remembers whether it was read.

use super::lexer::{Lexer, Name, Place, Token};
use super::spectrum::{ColorSpace, VALUE};
use crate::report::Report;
use crate::source::text::shown;
use glam::{DAffine3, DVec3, Vec3};
use ludus_core::Result;
use std::cell::Cell;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Integer,
    Float,
    Pair,
    Triple,
    Rgb,
    Blackbody,
    Spectrum,
    Bool,
    String,
    Texture,
}

#[derive(Debug)]
pub struct Param {
    pub kind: Type,
    pub name: String,
    /// Truth values are zero or one.
    pub numbers: Vec<f64>,
    pub strings: Vec<Name>,
    pub color_space: ColorSpace,
    pub place: Place,
    read: Cell<bool>,
}

/// Reads parameters up to the next directive.
pub fn parse(lexer: &mut Lexer, color_space: ColorSpace) -> Result<Vec<Rc<Param>>> {
    let mut params = Vec::new();
    while let Token::Quoted(declaration) = lexer.token {
        let place = lexer.place.clone();
        let (kind, name) = parse_declaration(&shown(declaration), &place)?;
        lexer.advance()?;
        let (numbers, strings, read) = Default::default();
        let mut param = Param { kind, name, numbers, strings, color_space, place, read };
        if lexer.accept(Token::Open)? {
            while !lexer.accept(Token::Close)? {
                parse_value(lexer, &mut param)?;
            }
        } else {
            parse_value(lexer, &mut param)?;
        }
        params.push(Rc::new(param));
    }
    Ok(params)
}

fn parse_declaration(declaration: &str, place: &Place) -> Result<(Type, String)> {
    let [kind, name] = declaration.split_whitespace().collect::<Vec<_>>()[..] else {
        let message = format!("\"{declaration}\" does not declare a parameter");
        return Err(place.error(message, "write a type and a name, such as \"float radius\""));
    };
    let kind = match kind {
        "integer" => Type::Integer,
        "float" => Type::Float,
        "point2" | "vector2" => Type::Pair,
        "point3" | "vector3" | "normal3" | "point" | "vector" | "normal" => Type::Triple,
        "rgb" | "color" => Type::Rgb,
        "blackbody" => Type::Blackbody,
        "spectrum" => Type::Spectrum,
        "bool" => Type::Bool,
        "string" => Type::String,
        "texture" => Type::Texture,
        _ => {
            let help = "use integer, float, point2, point3, vector3, normal, rgb, blackbody, spectrum, bool, string or texture";
            return Err(place.error(format!("\"{kind}\" is not a parameter type"), help));
        }
    };
    Ok((kind, name.into()))
}

fn parse_value(lexer: &mut Lexer, param: &mut Param) -> Result<()> {
    match (param.kind, lexer.token) {
        (Type::String | Type::Texture, _) | (Type::Spectrum, Token::Quoted(_)) => param.strings.push(lexer.string()?),
        (Type::Bool, Token::Word(word @ (b"true" | b"false")) | Token::Quoted(word @ (b"true" | b"false"))) => {
            param.numbers.push(f64::from(word == b"true"));
            lexer.advance()?;
        }
        (Type::Bool, _) => return Err(lexer.expected("`true` or `false`", "a bool has one of those two values")),
        (Type::Integer, _) => {
            let number = lexer.peek_number()?;
            if number as i64 as f64 != number {
                return Err(
                    lexer.expected("a whole number", "remove the fraction, or declare the parameter as a float")
                );
            }
            param.numbers.push(number);
            lexer.advance()?;
        }
        // A mesh is repaired, so that a number which is not finite costs only its vertex.
        _ if matches!(&*param.name, "P" | "N" | "S" | "uv") => {
            param.numbers.push(lexer.peek_number()?);
            lexer.advance()?;
        }
        _ => param.numbers.push(lexer.number()?),
    }
    Ok(())
}

impl Param {
    pub fn exactly<const N: usize>(&self) -> Result<[f64; N]> {
        self.numbers[..].try_into().map_err(|_| self.miscounted(self.numbers.len(), &format!("exactly {N}")))
    }

    pub fn groups<const N: usize>(&self) -> Result<&[[f64; N]]> {
        match self.numbers.as_chunks() {
            (groups, []) => Ok(groups),
            _ => Err(self.miscounted(self.numbers.len(), &format!("a multiple of {N}"))),
        }
    }

    pub fn rgb(&self) -> Result<Vec3> {
        Ok(DVec3::from(self.exactly()?).as_vec3())
    }

    pub fn string(&self) -> Result<&Name> {
        match &self.strings[..] {
            [only] => Ok(only),
            other => Err(self.miscounted(other.len(), "exactly 1")),
        }
    }

    fn miscounted(&self, count: usize, wanted: &str) -> ludus_core::Error {
        self.place.error(format!("\"{}\" has {count} values", self.name), format!("give {wanted}"))
    }
}

/// A transform at the two `TransformTimes`.
#[derive(Clone, Debug, Default)]
pub struct Motion {
    pub start: DAffine3,
    /// Only where it differs.
    pub end: Option<Box<DAffine3>>,
}

/// One directive with a type and parameters, such as a shape.
#[derive(Clone, Debug)]
pub struct Entity {
    pub kind: String,
    pub place: Place,
    /// The current transform at the directive.
    pub motion: Motion,
    pub color_space: ColorSpace,
    pub params: Vec<Rc<Param>>,
    /// From `Attribute` directives. They are not reported when unread, since they are meant for many entities.
    pub defaults: Vec<Rc<Param>>,
}

impl Entity {
    /// Its type and its parameters, as text.
    pub fn source_values(&self) -> impl Iterator<Item = (String, String)> {
        let text = |param: &Rc<Param>| {
            let values =
                param.numbers.iter().take(16).map(f64::to_string).chain(param.strings.iter().map(Name::to_string));
            (param.name.clone(), Vec::from_iter(values).join(" "))
        };
        [("type".into(), self.kind.clone())]
            .into_iter()
            .chain(self.params.iter().filter(|it| it.name != "type").map(text))
    }

    /// The last parameter with this name and one of these types. It is then marked as read, with those that it overrides.
    pub fn find(&self, name: &str, kinds: &[Type]) -> Option<&Param> {
        let all = self.defaults.iter().chain(&self.params).map(Rc::as_ref);
        let mut found = None;
        for param in all.filter(|param| param.name == name && kinds.contains(&param.kind)) {
            param.read.set(true);
            found = Some(param);
        }
        found
    }

    /// Whether a number, a colour or a texture has this name. It is then marked as read.
    pub fn has_value(&self, name: &str) -> bool {
        self.find(name, &VALUE).is_some()
    }

    /// The value of a string parameter, which is not marked as read.
    pub fn peek_string(&self, name: &str) -> Option<&Name> {
        let mut all = self.defaults.iter().chain(&self.params);
        all.rfind(|param| param.name == name && param.kind == Type::String)?.string().ok()
    }

    /// A parameter that names a file. An empty name is none.
    pub fn file(&self, name: &str) -> Option<&Param> {
        self.find(name, &[Type::String]).filter(|param| !param.string().is_ok_and(Name::is_empty))
    }

    /// Marks as read the parameters that have no effect on the converged picture.
    pub fn pass_over(&self, names: &[&str]) {
        self.params.iter().filter(|param| names.contains(&&*param.name)).for_each(|param| param.read.set(true));
    }

    pub fn optional_float(&self, name: &str) -> Result<Option<f64>> {
        self.find(name, &[Type::Float, Type::Integer]).map(|param| Ok(param.exactly::<1>()?[0])).transpose()
    }

    pub fn float(&self, name: &str, default: f64) -> Result<f64> {
        Ok(self.optional_float(name)?.unwrap_or(default))
    }

    /// An integer that may not be negative.
    pub fn count(&self, name: &str, default: u32) -> Result<u32> {
        let Some(param) = self.find(name, &[Type::Integer]) else { return Ok(default) };
        let [number] = param.exactly()?;
        u32::try_from(number as i64).map_err(|_| {
            param.place.error(format!("\"{name}\" is {number}"), "use a whole number that is not negative")
        })
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        self.find(name, &[Type::Bool]).map_or(Ok(default), |param| Ok(param.exactly()? == [1.0]))
    }

    pub fn string<'a>(&'a self, name: &str, default: &'a str) -> Result<&'a str> {
        self.find(name, &[Type::String]).map_or(Ok(default), |param| param.string().map(Name::keyword))
    }

    pub fn required(&self, kind: Type, declaration: &str) -> Result<&Param> {
        self.find(declaration.rsplit(' ').next().unwrap_or_default(), &[kind])
            .ok_or_else(|| self.place.error(format!("\"{}\" has no \"{declaration}\"", self.kind), "add the parameter"))
    }

    pub fn point(&self, name: &str, default: DVec3) -> Result<DVec3> {
        self.find(name, &[Type::Triple]).map_or(Ok(default), |param| Ok(param.exactly()?.into()))
    }

    /// Reports each parameter that nothing has read. pbrt either uses it or refuses the file, so it is a loss.
    pub fn report_unread(&self, report: &mut Report) {
        self.unread().for_each(|(place, message)| report.loss(place, message));
    }

    /// The same as notes, for a directive that only says how the picture is to be found.
    pub fn note_unread(&self, report: &mut Report) {
        self.unread().for_each(|(place, message)| report.note(place, message));
    }

    fn unread(&self) -> impl Iterator<Item = (&Place, String)> {
        let unread = self.params.iter().filter(|param| !param.read.replace(true));
        unread.map(|param| (&param.place, format!("the parameter \"{}\" of \"{}\" is not read", param.name, self.kind)))
    }
}
