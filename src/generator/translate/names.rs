//! What each component is called on a host that has one namespace for all plugins.
//!
//! A translator states its host's rules as a [`Naming`]. `name_assignment` applies those to a whole marketplace, which
//! gives the table of [`Names`] that is looked up here.

use std::collections::{BTreeMap, HashMap};

use crate::generator::model::{Kind, slug, with_hash};

/// How a host names and invokes a plugin's components.
#[derive(Clone, Copy)]
pub(crate) struct Naming {
    /// Makes the host's name for a component from its kind, the plugin's slug and the component's slug. See
    /// [`with_colon`] and [`hyphenated`].
    pub(crate) qualify: fn(Kind, &str, &str) -> String,
    /// What a person types before a skill's name.
    pub(crate) sigil: &'static str,
    /// Whether `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PROJECT_DIR}` are filled in when the host loads prose.
    pub(crate) fills_placeholders: bool,
    /// Makes the host's name for an MCP tool from the server's name and the tool's name. It is `None` if the host does
    /// not document how it names such tools.
    pub(crate) mcp_tool: Option<fn(&str, &str) -> String>,
}

/// One host's names for the components of every plugin. It is empty for a host that has no naming of its own.
pub(crate) struct Names {
    naming: Option<Naming>,
    /// Each plugin's components, sorted by `ComponentName::key`.
    by_plugin: BTreeMap<String, Vec<ComponentName>>,
    /// The host's name for each bundled server, by its spelling in the name of a Claude Code tool.
    servers: HashMap<String, String>,
}

/// What one component is called in the source and on the host.
pub(crate) struct ComponentName {
    pub(super) kind: Kind,
    pub(super) in_source: String,
    /// `full` without the plugin's name in front. It is distinct within the plugin, and safe in a path.
    pub(crate) local: String,
    /// The name by which the host knows the component.
    pub(crate) full: String,
}

impl ComponentName {
    fn key(&self) -> (Kind, &str) {
        (self.kind, &self.in_source)
    }
}

impl Names {
    pub(super) fn new(naming: Option<Naming>) -> Self {
        Self { naming, by_plugin: BTreeMap::new(), servers: HashMap::new() }
    }

    pub(super) fn add_plugin(&mut self, plugin: &str, mut components: Vec<ComponentName>) {
        for server in components.iter().filter(|component| component.kind == Kind::Server) {
            self.servers.insert(server_in_claude_tool_name(plugin, &server.in_source), server.full.clone());
        }
        components.sort_by(|a, b| a.key().cmp(&b.key()));
        self.by_plugin.insert(plugin.to_owned(), components);
    }

    /// The names of the component that the source of `plugin` calls `name`.
    pub(crate) fn get(&self, kind: Kind, plugin: &str, name: &str) -> Option<&ComponentName> {
        let components = self.by_plugin.get(plugin)?;
        let index = components.binary_search_by(|component| component.key().cmp(&(kind, name))).ok()?;
        Some(&components[index])
    }

    /// The host's name for `plugin:name`, or for a bare `name` of `own_plugin`. An unknown reference stays as it is.
    pub(crate) fn resolve<'a>(&'a self, kind: Kind, own_plugin: &str, reference: &'a str) -> &'a str {
        let (plugin, name) = reference.split_once(':').unwrap_or((own_plugin, reference));
        self.get(kind, plugin, name).map_or(reference, |component| &component.full)
    }

    /// The host's name for Claude Code's `mcp__SERVER__TOOL`, or `None` if the host does not document such names. A
    /// server that comes with no plugin is the user's, and keeps its name.
    pub(crate) fn mcp_tool(&self, server: &str, tool: &str) -> Option<String> {
        let tool_name = self.naming?.mcp_tool?;
        Some(tool_name(self.server(server), tool))
    }

    /// The host's name for the `SERVER` of Claude Code's `mcp__SERVER__tool`.
    pub(crate) fn server<'a>(&'a self, server: &'a str) -> &'a str {
        self.servers.get(server).map_or(server, String::as_str)
    }

    /// Whether the `SERVER` of Claude Code's `mcp__SERVER__tool` comes with one of the plugins.
    pub(super) fn is_bundled_server(&self, server: &str) -> bool {
        self.servers.contains_key(server)
    }

    pub(super) fn has_servers(&self) -> bool {
        !self.servers.is_empty()
    }

    pub(super) fn has_plugin(&self, plugin: &str) -> bool {
        self.by_plugin.contains_key(plugin)
    }

    /// Whether `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PROJECT_DIR}` are filled in when the host loads prose.
    pub(super) fn fills_placeholders(&self) -> bool {
        self.naming.is_none_or(|naming| naming.fills_placeholders)
    }

    /// What a person types before a skill's name.
    pub(super) fn sigil(&self) -> &'static str {
        self.naming.map_or("/", |naming| naming.sigil)
    }
}

/// Joins the names as `plugin:name`, like Claude Code. A server gets a hyphen: a colon cannot stand in a tool's name.
pub(crate) fn with_colon(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Server { hyphenated(plugin, local) } else { format!("{plugin}:{local}") }
}

/// Joins the names as `plugin-name`, for hosts that allow no other separator. A `local` name that already starts with
/// the plugin's name, such as `fnd-review` in `fnd`, stays as it is.
pub(crate) fn hyphenated(plugin: &str, local: &str) -> String {
    let has_prefix = local.strip_prefix(plugin).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    if has_prefix { local.to_owned() } else { slug(&format!("{plugin}-{local}")) }
}

/// A slug of at most `max_length` characters. A longer one is cut, and ends in a hash that keeps it distinct.
pub(crate) fn at_most(max_length: usize, slug: String) -> String {
    if slug.len() <= max_length {
        return slug;
    }
    let hash_length = with_hash("", &slug).len();
    with_hash(&slug[..max_length - "-".len() - hash_length], &slug)
}

/// How Claude Code spells a plugin's server as the `SERVER` of `mcp__SERVER__tool`.
pub(crate) fn server_in_claude_tool_name(plugin: &str, server: &str) -> String {
    format!("plugin_{plugin}_{server}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}
