//! The keys in `fnd-gen.toml` whose types differ by host: a model's id and effort, and an agent's settings.
//!
//! Each host names its types in a [`HostSettings`]. The config file is read once more for each host, with only that
//! host's keys typed, so that a mistake in them is reported at its place in the file.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{DeserializeOwned, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::generator::per_host::PerHost;
use crate::protocol::Host;

/// The types of each host's settings. Claude Code has `None`, because its settings are in the source.
pub(crate) static SETTINGS_FORMATS: PerHost<Option<SettingsFormat>> = PerHost::new();

/// The types of one host's settings. Each type should accept only values that the host understands. Given any other
/// value, a host drops the agent or refuses to start.
pub(crate) trait HostSettings {
    const HOST_ID: &str;
    /// `model` in a row of `[models]`. It is written as a string.
    type ModelId: DeserializeOwned + JsonSchema;
    /// `effort` in a row of `[models]`. It is written as a string.
    type Effort: DeserializeOwned + JsonSchema;
    /// The table `[plugins.NAME.agents.AGENT.HOST]`.
    type Agent: DeserializeOwned + JsonSchema;
}

// An agent's settings on a host that has no more than these. A doc comment would be published in the config's schema.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub(crate) struct BasicAgentSettings<ModelId> {
    pub(crate) description: Option<String>,
    pub(crate) model: Option<ModelId>,
}

impl<ModelId> Default for BasicAgentSettings<ModelId> {
    fn default() -> Self {
        Self { description: None, model: None }
    }
}

/// The type of a key that the host has no use for. It refuses every value.
#[derive(Debug)]
pub(crate) enum NoSuchSetting {}

impl<'de> Deserialize<'de> for NoSuchSetting {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("this host has no such setting"))
    }
}

impl JsonSchema for NoSuchSetting {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "NoSuchSetting".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        schemars::json_schema!({"not": {}})
    }
}

/// The functions of one [`HostSettings`] type as a plain value, so that one table can hold those of every host.
#[derive(Clone, Copy)]
pub(crate) struct SettingsFormat {
    check: fn(&str) -> Result<(), toml_edit::de::Error>,
    pub(super) model_schema: fn(&mut SchemaGenerator) -> Schema,
    pub(super) agent_schema: fn(&mut SchemaGenerator) -> Schema,
}

impl SettingsFormat {
    pub(crate) const fn of<H: HostSettings>() -> Self {
        Self {
            check: check_host::<H>,
            model_schema: SchemaGenerator::subschema_for::<Option<Model<H::ModelId, H::Effort>>>,
            agent_schema: SchemaGenerator::subschema_for::<Option<H::Agent>>,
        }
    }
}

/// Finds the first value in a config file that is not of its host's type.
pub(super) fn check(config: &str) -> Result<(), toml_edit::de::Error> {
    for format in Host::all().filter_map(|host| SETTINGS_FORMATS.get(host)) {
        (format.check)(config)?;
    }
    Ok(())
}

/// Reads the config with the keys of the host `H` typed, and discards the result.
fn check_host<H: HostSettings>(config: &str) -> Result<(), toml_edit::de::Error> {
    toml_edit::de::from_str::<ConfigOfHost<H>>(config)?;
    Ok(())
}

/// The parts of the config that hold one host's typed keys.
#[derive(Deserialize)]
#[serde(bound = "")]
#[expect(dead_code, reason = "it is read only to check it")]
struct ConfigOfHost<H: HostSettings> {
    #[serde(default)]
    models: BTreeMap<String, ModelRowOfHost<H>>,
    #[serde(default)]
    plugins: BTreeMap<String, PluginOfHost<H>>,
}

type ModelRowOfHost<H> = KeyOfHost<H, Model<<H as HostSettings>::ModelId, <H as HostSettings>::Effort>>;

#[derive(Deserialize)]
#[serde(bound = "")]
#[expect(dead_code, reason = "it is read only to check it")]
struct PluginOfHost<H: HostSettings> {
    #[serde(default)]
    agents: BTreeMap<String, KeyOfHost<H, H::Agent>>,
}

// One host's value in a row of `[models]`. A doc comment here would become part of the JSON Schema.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { model = \"id\" }")]
#[schemars(inline)]
#[expect(dead_code, reason = "it is read only to check it")]
struct Model<Id, Effort> {
    /// The host's own model id.
    model: Id,
    /// For agents that state no `effort` of their own.
    effort: Option<Effort>,
}

/// A table of hosts in which the value for the host `H` must be a `T`. Other hosts' values are skipped. Nothing is
/// stored, so the type also serves as its own serde visitor.
struct KeyOfHost<H, T>(PhantomData<(H, T)>);

impl<'de, H: HostSettings, T: Deserialize<'de>> Deserialize<'de> for KeyOfHost<H, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(PhantomData))
    }
}

impl<'de, H: HostSettings, T: Deserialize<'de>> Visitor<'de> for KeyOfHost<H, T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a table of hosts")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self, A::Error> {
        while let Some(key) = table.next_key::<String>()? {
            if key == H::HOST_ID {
                table.next_value::<T>()?;
            } else {
                table.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }
}
