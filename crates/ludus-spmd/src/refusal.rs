//! Saying what the compiler does not accept.

/// Why a shader cannot be compiled, and where in it.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub span: naga::Span,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Refusal>;

pub fn refuse<T>(span: naga::Span, message: impl Into<String>) -> Result<T> {
    Err(Refusal { span, message: message.into() })
}

pub fn unsupported<T>(span: naga::Span, what: impl std::fmt::Display) -> Result<T> {
    refuse(span, format!("{what} cannot be compiled for the CPU"))
}

/// The name of an enum's variant, for a message.
pub fn variant_name(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphanumeric).collect()
}
