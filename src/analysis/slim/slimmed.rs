//! The result of slimming.

/// How the first line of slimmed text starts, in every format but JSON.
pub(super) const HEADER_START: &str = "[fnd-slim:";

/// What a payload turned out to be, and its shorter form.
pub(crate) struct Slimmed {
    pub(crate) format: Format,
    /// The new text, if it is shorter than the input.
    pub(crate) text: Option<String>,
    /// The names of the steps that left something out, such as `noise` or `sample`. It is empty if none did.
    pub(crate) stages: Vec<&'static str>,
}

impl Slimmed {
    pub(super) fn unchanged(format: Format) -> Self {
        Self { format, text: None, stages: Vec::new() }
    }
}

/// The kinds of payload that slimming tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Json,
    /// JSON that reports a failure. Every word of it may matter.
    Error,
    Jsonl,
    Log,
    Jsx,
    /// Our own output.
    Slimmed,
    Text,
}

impl Format {
    /// The format's name in a sentence.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Json | Self::Error => "JSON",
            Self::Jsonl => "JSON lines",
            Self::Log => "log output",
            Self::Jsx => "JSX",
            Self::Slimmed | Self::Text => "text",
        }
    }
}
