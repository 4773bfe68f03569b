//! The keys of a host's `packaging.toml`: the host's manifest, the files that authors write for it by hand, and the
//! commands by which its users install a published plugin. Unlike `host.toml`, this is not part of `fnd-hook`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::generator::per_host::PerHost;
use crate::protocol::Host;

/// The text of each host's file.
pub(crate) static PACKAGING_FILES: PerHost<&str> = PerHost::new();

pub(crate) fn packaging(host: Host) -> &'static Packaging {
    static PARSED: LazyLock<BTreeMap<Host, Packaging>> = LazyLock::new(|| {
        let parse =
            |host| toml_edit::de::from_str(PACKAGING_FILES.get(host)).expect("a test reads each packaging.toml");
        Host::all().map(|host| (host, parse(host))).collect()
    });
    &PARSED[&host]
}

/// The whole of one `packaging.toml`. Every key is optional.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Packaging {
    /// Whether the host itself puts the plugin's name before a skill's, so that an author cannot leave it out.
    pub(crate) prefixes_skills: bool,
    /// Whether the host reads a repository's `CLAUDE.md` as well as its `AGENTS.md`.
    pub(crate) reads_claude_md: bool,
    /// Claude Code has none here, since its manifest is the source's.
    pub(crate) manifest: Option<ManifestFormat>,
    /// A host without this table cannot be given a hook file or an adapter of the author's own.
    pub(crate) own_hooks: Option<OwnHooksFormat>,
    pub(crate) publish: Publishing,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ManifestFormat {
    /// The path of the generated manifest in a plugin.
    pub(crate) file: String,
    /// Where an author may have written such a manifest by hand.
    pub(crate) hand_written: Vec<String>,
    /// A text that a hand-written manifest must hold, if other hosts have files of the same name.
    pub(crate) recognised_by: String,
    /// Whether users install from a repository's root with no catalog, and so go on loading a hand-written manifest.
    pub(crate) is_loaded_from_root: bool,
    /// Whether the file serves other tools too, as `package.json` does, so that it stays in any case.
    pub(crate) is_shared: bool,
    /// The file that a key stands for if a hand-written manifest leaves the key out.
    pub(crate) default_files: BTreeMap<String, String>,
    /// The folders that the host loads from beside a hand-written manifest, and that no build writes.
    pub(crate) loaded_folders: Vec<String>,
    /// The keys that an author may set. The source decides the others, such as the version and what is loaded.
    pub(crate) keys: BTreeMap<String, ValueKind>,
}

/// What a key of a manifest takes.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ValueKind {
    Text,
    Url,
    Texts,
    TextOrTexts,
    Table,
    Tables,
    TextOrTable,
}

impl ValueKind {
    pub(crate) fn accepts(self, value: &Value) -> bool {
        let is_list_of = |is_item: fn(&Value) -> bool| value.as_array().is_some_and(|items| items.iter().all(is_item));
        match self {
            Self::Text => value.is_string(),
            Self::Url => value.as_str().is_some_and(|text| text.contains("://") && !text.contains(' ')),
            Self::Texts => is_list_of(Value::is_string),
            Self::TextOrTexts => value.is_string() || is_list_of(Value::is_string),
            Self::Table => value.is_object(),
            Self::Tables => is_list_of(Value::is_object),
            Self::TextOrTable => value.is_string() || value.is_object(),
        }
    }

    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Text => "a string",
            Self::Url => "a URL",
            Self::Texts => "a list of strings",
            Self::TextOrTexts => "a string or a list of strings",
            Self::Table => "a table",
            Self::Tables => "a list of tables",
            Self::TextOrTable => "a string or a table",
        }
    }
}

/// How an author's own hook file or adapter for the host is found and used.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OwnHooksFormat {
    /// The generated JSON file that takes in the author's. A host whose hooks are JavaScript has none, and its
    /// generated script imports the author's.
    pub(crate) merged_into: Option<String>,
    /// A JSON pointer to where the host's manifest names the author's file.
    pub(crate) named_by: Option<String>,
    /// The folders in which authors keep such a script.
    pub(crate) folders: Vec<String>,
}

/// How the host's users get a published plugin.
///
/// Each line is a shell command, or a command typed in the host if it starts with `/`. A line or a note may hold
/// `{url}`, `{npm_url}` (the form that npm takes), `{web_url}` (without `.git`), `{ref}`, `{plugin}` and `{marketplace}`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Publishing {
    /// What each plugin gets besides the dist branch, if it must be at the root of what the host fetches.
    pub(crate) own_ref: Option<RefKind>,
    /// Whether the host has npm install the plugin.
    pub(crate) is_npm_package: bool,
    /// Adds the author's repository as a marketplace. Only a host whose catalog can point at a branch has this line.
    pub(crate) add_repository: Option<String>,
    /// Adds the dist branch as a marketplace, where the root has no catalog that points there.
    pub(crate) add_branch: Option<String>,
    pub(crate) install: Vec<String>,
    pub(crate) update: Vec<String>,
    /// Follows an install and an update, if the plugin has agents.
    pub(crate) for_agents: Option<String>,
    /// A sentence for the host's users.
    pub(crate) note: Option<String>,
}

impl Publishing {
    pub(crate) fn catalog_follows_branch(&self) -> bool {
        self.add_repository.is_some()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RefKind {
    Branch,
    /// A tag for each version, for a host that never fetches the same address twice.
    Tag,
}

impl RefKind {
    /// The name of the branch or tag that holds one plugin. `dist` is the name of the dist branch.
    pub(crate) fn name(self, dist: &str, host: Host, plugin_slug: &str, version: Option<&str>) -> String {
        match version {
            Some(version) if self == Self::Tag => format!("{dist}--{host}-{plugin_slug}-v{version}"),
            _ => format!("{dist}--{host}-{plugin_slug}"),
        }
    }

    /// What git puts before such a name.
    pub(crate) fn prefix(self) -> &'static str {
        match self {
            Self::Branch => "refs/heads/",
            Self::Tag => "refs/tags/",
        }
    }
}
