//! The text of an expression, read straight into a [`Value`].

use super::node::{Node, suggestion};
use super::value::{Type, Value};
use ludus_core::{Error, Location, Result};
use ludus_scene::TextureMap;
use ludus_scene::material::program::Operation::{self, *};
use std::collections::BTreeMap;

/// Of brackets, signs and names within each other.
const MAX_NESTING: usize = 48;

const FUNCTIONS: [(&str, Operation); 15] = [
    ("floor", Floor),
    ("fract", Fract),
    ("abs", Abs),
    ("sqrt", Sqrt),
    ("sin", Sin),
    ("cos", Cos),
    ("exp", Exp),
    ("min", Min),
    ("max", Max),
    ("pow", Pow),
    ("step", Step),
    ("mix", Mix),
    ("clamp", Mix),
    ("rgb", Join),
    ("pair", Add),
];
const CONSTANTS: [&str; 3] = ["uv", "uv2", "pi"];

#[derive(Clone, Debug)]
pub enum Named<'a> {
    Value(Value),
    Texture(Option<TextureMap>),
    /// An expression that nothing has asked for yet.
    Unread(Node<'a>),
}

#[derive(Debug, Default)]
pub struct Scope<'a> {
    pub names: BTreeMap<&'a str, Named<'a>>,
    /// The named expressions that are being read, from the outermost.
    open: Vec<String>,
    nesting: usize,
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub fn check_name(name: &str, node: &Node) -> Result<()> {
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || !name.chars().all(is_in_name) {
        Err(node
            .error(format!("\"{name}\" cannot be a name"), "begin with a letter, and go on with letters, digits and _"))
    } else if CONSTANTS.contains(&name) || FUNCTIONS.iter().any(|it| it.0 == name) {
        Err(node.error(format!("the name \"{name}\" is taken by a function or a constant"), "choose another"))
    } else {
        Ok(())
    }
}

impl Scope<'_> {
    /// A number, a list of two or three, or an expression in quotes.
    pub fn value(&mut self, node: &Node) -> Result<Value> {
        if let Some(text) = node.value.as_str() {
            let mut reader = Reader { scope: self, node, text, rest: text.trim_start() };
            let value = reader.sum()?;
            return if reader.rest.is_empty() { Ok(value) } else { Err(reader.expected("+, -, * or /")) };
        }
        let numbers = node.value.as_f64().map(|it| vec![it]).or_else(|| node.read().ok());
        numbers.and_then(|it| Value::from_numbers(&it)).ok_or_else(|| {
            node.error(
                format!("\"{}\" has no usable value", node.name()),
                "give a number, a list of two or three, or an expression in quotes",
            )
        })
    }

    /// `None` if there is no such name.
    pub fn named(&mut self, name: &str) -> Result<Option<Value>> {
        let node = match self.names.get(name) {
            Some(Named::Value(value)) => return Ok(Some(value.clone())),
            Some(Named::Unread(node)) => node.clone(),
            _ => return Ok(None),
        };
        if let Some(first) = self.open.iter().position(|it| it == name) {
            let message = format!("the expressions form a cycle: {} > {name}", self.open[first..].join(" > "));
            return Err(Error::malformed(message, "let one of them not use the next"));
        }
        self.open.push(name.into());
        let value = self.value(&node)?;
        self.open.pop();
        self.names.get_mut(name).into_iter().for_each(|it| *it = Named::Value(value.clone()));
        Ok(Some(value))
    }
}

struct Reader<'s, 'a> {
    scope: &'s mut Scope<'a>,
    node: &'s Node<'s>,
    text: &'s str,
    /// It begins with no space.
    rest: &'s str,
}

impl<'s> Reader<'s, '_> {
    /// At the place where `rest` was left.
    fn blame(&self, rest: &str, error: Error) -> Error {
        let Location { source, line, column, .. } = self.node.location();
        let before = self.text[..self.text.len() - rest.len()].chars().count() as u32;
        error.at(Location::new(source, line, column.map(|quote| quote + 1 + before)))
    }

    fn expected(&self, wanted: &str) -> Error {
        let wanted = if self.rest.starts_with('^') { "a power as pow(x, 2)" } else { wanted };
        let found = self.rest.chars().next().map_or("its end".into(), |it| format!("`{it}`"));
        self.blame(self.rest, Error::malformed(format!("the expression has {found} here"), format!("write {wanted}")))
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn accept(&mut self, mark: char) -> bool {
        self.rest.starts_with(mark) && !self.take(1).is_empty()
    }

    fn word(&mut self) -> &'s str {
        self.take(self.rest.find(|it| !is_in_name(it)).unwrap_or(self.rest.len()))
    }

    fn chain(&mut self, operators: [(char, Operation); 2], operand: fn(&mut Self) -> Result<Value>) -> Result<Value> {
        let mut value = operand(self)?;
        loop {
            let place = self.rest;
            let Some((_, operation)) = operators.into_iter().find(|it| self.accept(it.0)) else { return Ok(value) };
            value = Value::apply(operation, &[value, operand(self)?]).map_err(|error| self.blame(place, error))?;
        }
    }

    fn sum(&mut self) -> Result<Value> {
        self.chain([('+', Add), ('-', Subtract)], |it| it.chain([('*', Multiply), ('/', Divide)], Self::factor))
    }

    fn factor(&mut self) -> Result<Value> {
        let place = self.rest;
        self.scope.nesting += 1;
        let value = if self.scope.nesting > MAX_NESTING {
            Err(Error::malformed(format!("the expression is nested more than {MAX_NESTING} deep"), "simplify it"))
        } else if self.accept('-') {
            self.factor().and_then(|it| Value::apply(Multiply, &[it, Value::number(-1.0)]))
        } else {
            self.term().and_then(|it| self.part_of(it))
        };
        self.scope.nesting -= 1;
        value.map_err(|error| self.blame(place, error))
    }

    fn part_of(&mut self, value: Value) -> Result<Value> {
        if !self.accept('.') {
            return Ok(value);
        }
        let (place, part) = (self.rest, self.word());
        match (value.r#type, part) {
            (Type::Color, "r") | (Type::Pair, "x") => Value::apply(Red, &[value]),
            (Type::Color, "g") | (Type::Pair, "y") => Value::apply(Green, &[value]),
            (Type::Color, "b") => Value::apply(Blue, &[value]),
            (other, _) => {
                let help = "a pair has .x and .y, a colour .r, .g and .b, and a texture's lookup also .a";
                Err(self.blame(place, Error::malformed(format!("{other} has no part .{part}"), help)))
            }
        }
    }

    fn term(&mut self) -> Result<Value> {
        if self.accept('(') {
            let value = self.sum()?;
            return if self.accept(')') { Ok(value) } else { Err(self.expected("`)`")) };
        } else if self.rest.starts_with(|it: char| it.is_ascii_digit() || it == '.') {
            let goes_on = |&(at, it): &(usize, char)| {
                it.is_ascii_digit()
                    || ".eE".contains(it)
                    || ("+-".contains(it) && self.rest[..at].ends_with(['e', 'E']))
            };
            let digits = self.take(self.rest.char_indices().take_while(goes_on).count());
            let number = digits.parse().ok().and_then(|it| Value::from_numbers(&[it]));
            return number.ok_or_else(|| Error::malformed(format!("{digits} is no number"), "write one such as 0.25"));
        }
        match self.word() {
            "" => Err(self.expected("a number, a name or `(`")),
            name if self.accept('(') => self.call(name),
            name @ ("uv" | "uv2") => Ok(Value::uv(name == "uv2")),
            "pi" => Ok(Value::number(std::f32::consts::PI)),
            name => self.scope.named(name)?.ok_or_else(|| match self.scope.names.get(name) {
                Some(_) => Error::malformed(
                    format!("\"{name}\" is a texture, and no value"),
                    format!("look it up: {name}(uv)"),
                ),
                None => {
                    let help = suggestion(name, self.scope.names.keys().copied().chain(CONSTANTS));
                    Error::malformed(format!("no parameter or expression is named \"{name}\""), help)
                }
            }),
        }
    }

    fn call(&mut self, name: &str) -> Result<Value> {
        let function = FUNCTIONS.iter().find(|it| it.0 == name).map(|it| it.1);
        let map = if let Some(Named::Texture(map)) = self.scope.names.get(name) { Some(*map) } else { None };
        if function.is_none() && map.is_none() {
            let help = suggestion(name, FUNCTIONS.iter().map(|it| it.0));
            return Err(Error::malformed(format!("no function or texture is named \"{name}\""), help));
        }
        let mut given = vec![self.sum()?];
        while !self.accept(')') {
            given.push(if self.accept(',') { self.sum()? } else { return Err(self.expected("`,` or `)`")) });
        }
        let count = function.map_or(1, Operation::arity);
        let wanted =
            if map.is_some() { Some(Type::Pair) } else { ["rgb", "pair"].contains(&name).then_some(Type::Number) };
        if given.len() != count {
            return Err(Error::malformed(
                format!("{name} is given {} values", given.len()),
                format!("give it {count}"),
            ));
        } else if let Some((wanted, wrong)) =
            wanted.and_then(|it| Some((it, given.iter().find(|own| own.r#type != it)?)))
        {
            return Err(Error::malformed(format!("{name} is given {}", wrong.r#type), format!("give it {wanted}")));
        }
        let joined = |r#type, parts: &[Value]| Value::apply(Join, parts).map(|mut it| (it.r#type = r#type, it).1);
        match (name, function) {
            ("rgb", _) => joined(Type::Color, &given),
            ("pair", _) => joined(Type::Pair, &[given, vec![Value::number(0.0)]].concat()),
            ("clamp", _) => Value::apply(Min, &[Value::apply(Max, &given[..2])?, given.remove(2)]),
            (_, Some(operation)) => Value::apply(operation, &given),
            (_, None) => {
                let is_alpha = self.rest.strip_prefix(".a").is_some_and(|rest| !rest.starts_with(is_in_name));
                self.take(2 * usize::from(is_alpha));
                Ok(given.remove(0).look_up(map.flatten(), is_alpha))
            }
        }
    }
}
