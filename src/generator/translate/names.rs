//! What each component is called on a host that has one namespace for all plugins.

use std::collections::{BTreeMap, HashMap};

use super::Naming;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Kind, Plugin, slug, with_hash};
use crate::generator::tree::RelPath;
use crate::protocol::Host;

#[derive(Default)]
pub(crate) struct Names {
    /// By plugin.
    named: BTreeMap<String, Vec<Named>>,
    /// From Claude Code's spelling of a server in a tool's name to the host's name for it.
    servers: HashMap<String, String>,
    naming: Option<Naming>,
}

pub(crate) struct Named {
    kind: Kind,
    /// As in the source.
    name: String,
    pub(crate) local: String,
    pub(crate) full: String,
    file: RelPath,
}

impl Names {
    /// A name depends on the plugin's and the component's alone, unless two would be equal.
    pub(crate) fn assign(host: Host, plugins: &[&Plugin], diagnostics: &mut Vec<Diagnostic>) -> Self {
        let Some(naming) = super::translator(host).naming() else { return Self::default() };
        let mut all: Vec<Vec<Named>> = plugins.iter().map(|plugin| name_components(plugin, naming)).collect();
        let mut uses: HashMap<(Kind, String), usize> = HashMap::new();
        for named in all.iter().flatten() {
            *uses.entry((namespace(named.kind), named.full.clone())).or_default() += 1;
        }
        let mut names = Self { naming: Some(naming), ..Self::default() };
        for (plugin, mut components) in plugins.iter().zip(all.drain(..)) {
            for named in &mut components {
                // Every claimant gives way, so the plain name never comes to mean another component.
                if uses[&(namespace(named.kind), named.full.clone())] > 1 {
                    named.local =
                        with_hash(&named.local, &format!("{}:{}:{}", named.kind.noun(), plugin.name, named.name));
                    let plain = std::mem::replace(
                        &mut named.full,
                        (naming.qualify)(named.kind, &slug(&plugin.name), &named.local),
                    );
                    let message = format!(
                        "`{plain}` would name two components on {}, so this one is `{}`",
                        host.title(),
                        named.full
                    );
                    diagnostics.push(
                        Diagnostic::warning("name-clash", message)
                            .file(plugin.shown(&named.file))
                            .fix("rename one of them"),
                    );
                }
                if named.kind == Kind::Server {
                    names.servers.insert(claude_server(&plugin.name, &named.name), named.full.clone());
                }
            }
            components.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
            names.named.insert(plugin.name.clone(), components);
        }
        names
    }

    pub(crate) fn has_servers(&self) -> bool {
        !self.servers.is_empty()
    }

    pub(crate) fn has_plugin(&self, plugin: &str) -> bool {
        self.named.contains_key(plugin)
    }

    pub(crate) fn of(&self, kind: Kind, plugin: &str, name: &str) -> Option<&Named> {
        let components = self.named.get(plugin)?;
        components
            .binary_search_by(|named| (named.kind, named.name.as_str()).cmp(&(kind, name)))
            .ok()
            .map(|at| &components[at])
    }

    /// The host's name for `plugin:name`, or for a bare `name` of the plugin `home`.
    pub(crate) fn resolve<'a>(&'a self, kind: Kind, home: &str, reference: &'a str) -> &'a str {
        let (plugin, name) = reference.split_once(':').unwrap_or((home, reference));
        self.of(kind, plugin, name).map_or(reference, |named| &named.full)
    }

    /// What `host` calls the plugin's agent or server. Any other name is the user's own, and stays.
    pub(crate) fn on_host(&self, host: Host, kind: Kind, plugin: &Plugin, name: &str) -> String {
        let name = name.strip_prefix(&format!("{}:", plugin.name)).unwrap_or(name);
        match kind {
            _ if super::translator(host).naming().is_some() => {
                self.of(kind, &plugin.name, name).map_or(name, |named| &named.full).to_owned()
            }
            Kind::Server if plugin.servers.iter().any(|server| server.name == name) => {
                format!("plugin:{}:{name}", plugin.name)
            }
            Kind::Agent if plugin.agents.iter().all(|agent| agent.name != name) => name.to_owned(),
            Kind::Server => name.to_owned(),
            _ => format!("{}:{name}", plugin.name),
        }
    }

    pub(crate) fn fills_placeholders(&self) -> bool {
        self.naming.is_none_or(|naming| naming.fills_placeholders)
    }

    pub(crate) fn sigil(&self) -> char {
        self.naming.map_or('/', |naming| naming.sigil)
    }

    /// The host's name for a bundled server, from its spelling in Claude Code's `mcp__SERVER__tool`.
    pub(crate) fn bundled_server(&self, server: &str) -> Option<&str> {
        self.servers.get(server).map(String::as_str)
    }

    /// The host's name for a tool. A server that is not bundled is the user's own, and keeps its name.
    pub(crate) fn mcp_tool(&self, server: &str, tool: &str) -> Option<String> {
        Some(self.naming?.mcp_tool?(self.bundled_server(server).unwrap_or(server), tool))
    }
}

/// How Claude Code spells a plugin's server inside a tool's name.
pub(crate) fn claude_server(plugin: &str, server: &str) -> String {
    format!("plugin_{plugin}_{server}").replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

fn name_components(plugin: &Plugin, naming: Naming) -> Vec<Named> {
    let prompts = plugin.prompts.iter().map(|prompt| (prompt.kind, &prompt.name, &prompt.path));
    let agents = plugin.agents.iter().map(|agent| (Kind::Agent, &agent.name, &agent.path));
    let servers = plugin.servers.iter().map(|server| (Kind::Server, &server.name, &server.declared_in));
    let skills: std::collections::HashSet<_> =
        plugin.prompts.iter().filter(|prompt| prompt.kind == Kind::Skill).map(|skill| &skill.name).collect();
    let prefix = slug(&plugin.name);
    let name = |(kind, name, file): (Kind, &String, &RelPath)| {
        let shadows = kind == Kind::Command && skills.contains(name);
        let local = if shadows { slug(&format!("{name}-command")) } else { slug(name) };
        Named { kind, name: name.clone(), full: (naming.qualify)(kind, &prefix, &local), local, file: file.clone() }
    };
    prompts.chain(agents).chain(servers).map(name).collect()
}

/// `plugin-name`, for hosts that allow no other separator. The plugin's name is not said twice.
pub(crate) fn hyphenated(plugin: &str, local: &str) -> String {
    let has_prefix = local.strip_prefix(plugin).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    if has_prefix { local.to_owned() } else { slug(&format!("{plugin}-{local}")) }
}

/// `plugin:name` as in Claude Code, except for servers: a colon cannot stand in a tool's name.
pub(crate) fn with_colon(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Server { hyphenated(plugin, local) } else { format!("{plugin}:{local}") }
}

/// Each of these hosts lists skills and commands together, so the two kinds share their names.
fn namespace(kind: Kind) -> Kind {
    if kind == Kind::Command { Kind::Skill } else { kind }
}
