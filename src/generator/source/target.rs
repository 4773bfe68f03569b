//! A word in the config's `targets` or in `--target`: the id of a host, or `all`.

use std::borrow::Cow;
use std::sync::LazyLock;

use clap::builder::PossibleValue;
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize, Serializer};

use crate::protocol::Host;

const ALL: &str = "all";

static TARGETS: LazyLock<Vec<Target>> = LazyLock::new(|| Host::all().map(Target::Host).chain([Target::All]).collect());
static WORDS: LazyLock<Vec<&str>> = LazyLock::new(|| TARGETS.iter().map(|target| target.word()).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Host(Host),
    /// Every host that this version knows.
    All,
}

impl Target {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Host(host) => host.id(),
            Self::All => ALL,
        }
    }

    /// The hosts that a list of targets names, in the registry's order.
    pub(crate) fn hosts_of(targets: &[Self]) -> Vec<Host> {
        Host::all().filter(|host| targets.contains(&Self::All) || targets.contains(&Self::Host(*host))).collect()
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(TargetWord)
    }
}

/// Reads a target. A wrong word is refused while it is read, so that the error points at the word.
struct TargetWord;

impl de::Visitor<'_> for TargetWord {
    type Value = Target;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the id of a host, or `all`")
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Target, E> {
        TARGETS.iter().copied().find(|target| target.word() == word).ok_or_else(|| E::unknown_variant(word, &WORDS))
    }
}

impl clap::ValueEnum for Target {
    fn value_variants<'a>() -> &'a [Self] {
        &TARGETS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.word()))
    }
}

impl schemars::JsonSchema for Target {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": *WORDS, "description": "A host, or `all` for every host."})
    }
}
