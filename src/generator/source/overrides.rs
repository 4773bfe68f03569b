//! The tables in `fnd-gen.toml` that have a key for each host: `[models]`, and a plugin's `agents`, `mcp`,
//! `manifest` and `own-hooks`.
//!
//! The keys are the ids of all hosts but Claude Code. Each host has its own types for a model and for an agent's
//! settings, so those are held here as untyped JSON values. `host_settings` has already checked them against the types.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::sync::LazyLock;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use super::config_path::ConfigPath;
use super::host_settings::{SETTINGS_FORMATS, SettingsFormat};
use super::packaging::packaging;
use crate::generator::model::Object;
use crate::protocol::Host;

/// What one Claude Code model alias means on each other host.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct ModelRow(ByHost<Value>);

impl ModelRow {
    /// The model id and default effort for `host`, or `None` if the row has no key for that host.
    pub(crate) fn on(&self, host: Host) -> Option<(&str, Option<&str>)> {
        let choice = self.0.entries.get(&host)?;
        Some((choice["model"].as_str()?, choice["effort"].as_str()))
    }
}

/// An agent's settings on each host.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct AgentOverrides(ByHost<Value>);

impl AgentOverrides {
    /// The agent's settings for `host`, if the config has any. `Agent` must be that host's `HostSettings::Agent`. The
    /// value was checked against that type when the config was read, so the conversion does not fail.
    pub(crate) fn on<Agent: DeserializeOwned>(&self, host: Host) -> Option<Agent> {
        Agent::deserialize(self.0.entries.get(&host)?).ok()
    }
}

/// An MCP server's settings on each host.
#[derive(Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct ServerOverrides(ByHost<ServerOverride>);

impl ServerOverrides {
    pub(crate) fn on(&self, host: Host) -> Option<&ServerOverride> {
        self.0.entries.get(&host)
    }
}

/// The keys that an author adds to each host's manifest. `hand_written` checks them.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct ManifestKeys(ByHost<Object>);

impl ManifestKeys {
    pub(crate) fn on(&self, host: Host) -> Option<&Object> {
        self.0.entries.get(&host)
    }
}

/// The author's own hook file or adapter for each host, by its path in the plugin.
#[derive(Debug, Default, Deserialize)]
#[serde(transparent)]
pub(crate) struct OwnHookFiles(ByHost<ConfigPath>);

impl OwnHookFiles {
    pub(crate) fn on(&self, host: Host) -> Option<&str> {
        self.0.entries.get(&host).map(|path| &**path)
    }
}

/// Replaces keys of the server's entry before it is translated. Values use Claude Code's placeholders.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServerOverride {
    /// `false` leaves the server out on this host.
    pub(crate) enabled: Option<bool>,
    /// Makes it a streamable HTTP server at this address.
    pub(crate) url: Option<String>,
    pub(crate) headers: Option<BTreeMap<String, String>>,
    /// Makes it a local server that this program starts.
    pub(crate) command: Option<String>,
    pub(crate) args: Option<Vec<String>>,
    pub(crate) env: Option<BTreeMap<String, String>>,
    /// How many seconds the host waits for the server to start, if the host lets a plugin say so.
    pub(crate) startup_timeout_sec: Option<NonZeroU32>,
}

/// A table whose keys are the ids of hosts. Claude Code is not a valid key, because its settings are in the source.
#[derive(Debug)]
struct ByHost<T> {
    entries: BTreeMap<Host, T>,
}

impl<T> Default for ByHost<T> {
    fn default() -> Self {
        Self { entries: BTreeMap::new() }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByHost<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByHostVisitor(PhantomData))
    }
}

struct ByHostVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByHostVisitor<T> {
    type Value = ByHost<T>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a table of hosts, such as { HOST = { ... } }")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Self::Value, A::Error> {
        let mut entries = BTreeMap::new();
        while let Some(HostKey(host)) = table.next_key()? {
            entries.insert(host, table.next_value()?);
        }
        Ok(ByHost { entries })
    }
}

/// A key of a [`ByHost`] table. An unknown host is refused while the key is read, so that the error points at the key.
struct HostKey(Host);

impl<'de> Deserialize<'de> for HostKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        static KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| Host::translated().map(Host::id).collect());
        let key = String::deserialize(deserializer)?;
        match Host::translated().find(|host| host.id() == key) {
            Some(host) => Ok(Self(host)),
            None => Err(de::Error::unknown_field(&key, &KEYS)),
        }
    }
}

impl JsonSchema for ModelRow {
    fn schema_name() -> Cow<'static, str> {
        "ModelRow".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schema_by_host(|format| (format.model_schema)(generator))
    }
}

impl JsonSchema for AgentOverrides {
    fn schema_name() -> Cow<'static, str> {
        "AgentOverrides".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schema_by_host(|format| (format.agent_schema)(generator))
    }
}

impl JsonSchema for ServerOverrides {
    fn schema_name() -> Cow<'static, str> {
        "ServerOverrides".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        schema_by_host(|_| generator.subschema_for::<Option<ServerOverride>>())
    }
}

impl JsonSchema for ManifestKeys {
    fn schema_name() -> Cow<'static, str> {
        "ManifestKeys".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut properties = Map::new();
        for host in Host::translated() {
            let Some(manifest) = &packaging(host).manifest else { continue };
            let keys =
                manifest.keys.iter().map(|(key, kind)| (key.clone(), json!({"description": kind.description()})));
            let table = json!({"type": "object", "additionalProperties": false, "properties": Map::from_iter(keys)});
            properties.insert(host.id().to_owned(), table);
        }
        schemars::json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
    }
}

impl JsonSchema for OwnHookFiles {
    fn schema_name() -> Cow<'static, str> {
        "OwnHookFiles".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let hosts = Host::translated().filter(|host| packaging(*host).own_hooks.is_some());
        let properties = Map::from_iter(hosts.map(|host| (host.id().to_owned(), json!({"type": "string"}))));
        schemars::json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
    }
}

/// The schema of a table with a key for each host that has settings.
fn schema_by_host(mut schema_of: impl FnMut(SettingsFormat) -> Schema) -> Schema {
    let mut properties = Map::new();
    for host in Host::translated() {
        if let Some(format) = SETTINGS_FORMATS.get(host) {
            properties.insert(host.id().to_owned(), schema_of(format).to_value());
        }
    }
    schemars::json_schema!({"type": "object", "additionalProperties": false, "properties": properties})
}
