//! The hosts that plugins are built for.
//!
//! Each program's entry point registers the hosts once. From then on a [`Host`] is a small handle on one of them, by
//! which the rest of the code asks for the host's facts (its `host.toml`) and its codec (its hooks' wire format). That
//! code never compares a host with a name.

use std::sync::OnceLock;

use serde::de::{self, DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::codec::Codec;
use super::facts::Facts;

/// What every program needs of a host. Each folder in `src/hosts/` has one.
#[derive(Clone, Copy)]
pub(crate) struct HostDefinition {
    /// The host's name in flags, config and paths.
    pub(crate) id: &'static str,
    /// The text of its `host.toml`.
    pub(crate) facts: &'static str,
    pub(crate) codec: &'static dyn Codec,
}

/// A host in the registry.
struct Registered {
    definition: HostDefinition,
    /// Parsed on first use, since most hook calls need no facts at all.
    facts: OnceLock<Facts>,
}

static REGISTRY: OnceLock<Vec<Registered>> = OnceLock::new();

/// Makes the hosts known, in the order in which reports list them. Only the first call has an effect.
///
/// The first host is the native one: the source is written in its format.
pub(crate) fn register_hosts(definitions: &[HostDefinition]) {
    REGISTRY.get_or_init(|| {
        definitions.iter().map(|&definition| Registered { definition, facts: OnceLock::new() }).collect()
    });
}

fn registry() -> &'static [Registered] {
    REGISTRY.get().expect("the program's entry point registers the hosts")
}

/// A program that loads plugins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Host {
    /// The host's index in `REGISTRY`.
    position: usize,
}

impl Host {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..registry().len()).map(|position| Self { position })
    }

    /// Every host but the native one.
    pub(crate) fn translated() -> impl Iterator<Item = Self> {
        Self::all().filter(|host| !host.is_native())
    }

    /// The host whose format the source has: Claude Code.
    pub(crate) fn native() -> Self {
        Self { position: 0 }
    }

    /// This host, and the default targets. Hosts borrow the names of those hosts' subagents.
    pub(crate) fn with_default_targets(self) -> impl Iterator<Item = Self> {
        Self::all().filter(move |host| *host == self || host.facts().is_default_target)
    }

    pub(crate) fn from_id(id: &str) -> Option<Self> {
        Self::all().find(|host| host.id() == id)
    }

    pub(crate) fn all_ids() -> &'static [&'static str] {
        static IDS: OnceLock<Vec<&str>> = OnceLock::new();
        IDS.get_or_init(|| Self::all().map(Self::id).collect())
    }

    /// The name in flags, config and paths.
    pub(crate) fn id(self) -> &'static str {
        registry()[self.position].definition.id
    }

    /// The name in sentences.
    pub(crate) fn title(self) -> &'static str {
        &self.facts().title
    }

    /// Whether the host reads the source as it is, and so provides variables such as `CLAUDE_PLUGIN_ROOT` itself.
    pub(crate) fn is_native(self) -> bool {
        self == Self::native()
    }

    pub(crate) fn codec(self) -> &'static dyn Codec {
        registry()[self.position].definition.codec
    }

    /// What the host's `host.toml` says.
    pub(crate) fn facts(self) -> &'static Facts {
        let registered = &registry()[self.position];
        registered.facts.get_or_init(|| match toml_edit::de::from_str(registered.definition.facts) {
            Ok(facts) => facts,
            // The file is part of the program, and a test parses each one.
            Err(error) => panic!("the host.toml of `{self}` is not valid: {error}"),
        })
    }
}

impl std::fmt::Display for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.id())
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.id())
    }
}

impl Serialize for Host {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id())
    }
}

/// A host is read as serde reads an enum, so that a wrong id gets the same messages as any other wrong choice.
impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum("Host", Self::all_ids(), HostId)
    }
}

/// Reads the id of a registered host.
struct HostId;

impl<'de> Visitor<'de> for HostId {
    type Value = Host;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the id of a host")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, choice: A) -> Result<Host, A::Error> {
        let (host, content) = choice.variant_seed(self)?;
        content.unit_variant()?;
        Ok(host)
    }

    fn visit_str<E: de::Error>(self, id: &str) -> Result<Host, E> {
        Host::from_id(id).ok_or_else(|| E::unknown_variant(id, Host::all_ids()))
    }
}

impl<'de> DeserializeSeed<'de> for HostId {
    type Value = Host;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Host, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

#[cfg(feature = "generator")]
impl schemars::JsonSchema for Host {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Host".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({
            "type": "string",
            "enum": Self::all_ids(),
            "description": "A program that loads plugins.",
        })
    }
}
