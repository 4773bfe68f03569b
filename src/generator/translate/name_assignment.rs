//! Gives every component of a marketplace its name on one host, by the naming that the host's translator states.

use std::collections::{HashMap, HashSet};

use super::names::{ComponentName, Names, Naming};
use super::translator::translator;
use crate::generator::diagnostic::Diagnostic;
use crate::generator::model::{Kind, Plugin, slug, with_hash};
use crate::generator::tree::RelPath;
use crate::protocol::Host;

impl Names {
    /// Names the components of all `plugins`. Each name is made from the plugin's name and the component's name. If two
    /// components would get the same name, both get a hash added. Neither keeps the plain name, so that name cannot
    /// pass from one component to the other between builds.
    pub(crate) fn assign(host: Host, plugins: &[&Plugin], diagnostics: &mut Vec<Diagnostic>) -> Self {
        let Some(naming) = translator(host).naming() else {
            // The host keeps Claude Code's names, so the table stays empty.
            return Self::new(None);
        };
        Self::assign_by(naming, host, plugins, diagnostics)
    }

    /// Like [`Self::assign`], by other rules than the host's own.
    pub(crate) fn assign_by(
        naming: Naming,
        host: Host,
        plugins: &[&Plugin],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let proposals_by_plugin: Vec<_> = plugins.iter().map(|plugin| propose_names(plugin, host, naming)).collect();
        let mut claim_counts: HashMap<Claim, usize> = HashMap::new();
        for proposal in proposals_by_plugin.iter().flatten() {
            *claim_counts.entry(Claim::of(&proposal.name)).or_default() += 1;
        }

        let mut names = Self::new(Some(naming));
        for (plugin, proposals) in plugins.iter().zip(proposals_by_plugin) {
            let mut components = Vec::with_capacity(proposals.len());
            for proposal in proposals {
                let is_unique = claim_counts[&Claim::of(&proposal.name)] == 1;
                if is_unique {
                    components.push(proposal.name);
                } else {
                    let hashed = hashed_name(&proposal.name, plugin, naming);
                    diagnostics.push(clash_warning(host, plugin, &proposal, &hashed));
                    components.push(hashed);
                }
            }
            names.add_plugin(&plugin.name, components);
        }
        names
    }

    /// What `host` calls the plugin's component `name`, which may start with `plugin:`. Unlike `get`, this also answers
    /// for a host that keeps Claude Code's names. An agent or a server that is not in the plugin is taken to be the
    /// user's, and keeps its name.
    pub(crate) fn on_host(&self, host: Host, kind: Kind, plugin: &Plugin, name: &str) -> String {
        let name = name.strip_prefix(&format!("{}:", plugin.name)).unwrap_or(name);
        if translator(host).naming().is_none() {
            return claude_name(kind, plugin, name);
        }
        self.get(kind, &plugin.name, name).map_or(name, |component| &component.full).to_owned()
    }
}

/// The name that a component gets unless another component would get the same name.
struct Proposal<'a> {
    name: ComponentName,
    declared_in: &'a RelPath,
}

/// A name within one of the host's namespaces. Two components clash if they make the same claim.
#[derive(PartialEq, Eq, Hash)]
struct Claim {
    namespace: Kind,
    full_name: String,
}

impl Claim {
    fn of(name: &ComponentName) -> Self {
        // Hosts list skills and commands together, so the two kinds share their names.
        let namespace = if name.kind == Kind::Command { Kind::Skill } else { name.kind };
        Self { namespace, full_name: name.full.clone() }
    }
}

fn propose_names(plugin: &Plugin, host: Host, naming: Naming) -> Vec<Proposal<'_>> {
    let skills = plugin.prompts.iter().filter(|prompt| prompt.kind == Kind::Skill);
    let skill_names = skills.map(|skill| skill.name.as_str()).collect();
    let keeps_skill_names = plugin.unprefixed_on.contains(&host);
    let namer = PluginNamer {
        naming,
        plugin_slug: slug(&plugin.name),
        skill_names,
        keeps_skill_names,
        is_in_project: plugin.is_in_project,
    };

    let skills_and_commands =
        plugin.prompts.iter().map(|prompt| namer.propose(prompt.kind, &prompt.name, &prompt.path));
    let agents = plugin.agents.iter().map(|agent| namer.propose(Kind::Agent, &agent.name, &agent.path));
    let servers = plugin.servers.iter().map(|server| namer.propose(Kind::Server, &server.name, &server.declared_in));
    skills_and_commands.chain(agents).chain(servers).collect()
}

/// Proposes names for the components of one plugin.
struct PluginNamer<'a> {
    naming: Naming,
    plugin_slug: String,
    skill_names: HashSet<&'a str>,
    /// Whether skills and commands go without the plugin's name in front.
    keeps_skill_names: bool,
    is_in_project: bool,
}

impl<'a> PluginNamer<'a> {
    fn propose(&self, kind: Kind, name: &str, declared_in: &'a RelPath) -> Proposal<'a> {
        let would_hide_skill = kind == Kind::Command && self.skill_names.contains(name);
        // Some hosts also read a project's `.mcp.json`, and start a server once only if its name is the same there.
        let keeps_spelling = self.is_in_project && kind == Kind::Server;
        let local = if would_hide_skill {
            slug(&format!("{name}-command"))
        } else if keeps_spelling {
            name.to_owned()
        } else {
            slug(name)
        };
        let is_bare = self.is_in_project || (self.keeps_skill_names && matches!(kind, Kind::Skill | Kind::Command));
        let full = if is_bare { local.clone() } else { (self.naming.qualify)(kind, &self.plugin_slug, &local) };
        Proposal { name: ComponentName { kind, in_source: name.to_owned(), local, full }, declared_in }
    }
}

/// The `plain` name with a hash that tells this component from any other.
fn hashed_name(plain: &ComponentName, plugin: &Plugin, naming: Naming) -> ComponentName {
    let identity = format!("{}:{}:{}", plain.kind.noun(), plugin.name, plain.in_source);
    let local = with_hash(&plain.local, &identity);
    let full = (naming.qualify)(plain.kind, &slug(&plugin.name), &local);
    ComponentName { kind: plain.kind, in_source: plain.in_source.clone(), local, full }
}

fn clash_warning(host: Host, plugin: &Plugin, proposal: &Proposal<'_>, hashed: &ComponentName) -> Diagnostic {
    let plain = &proposal.name.full;
    let message = format!("`{plain}` would name two components on {}, so this one is `{}`", host.title(), hashed.full);
    Diagnostic::warning("name-clash", message).file(plugin.display_path(proposal.declared_in)).fix("rename one of them")
}

/// What Claude Code calls a component. An agent or a server that the plugin lacks is the user's own.
fn claude_name(kind: Kind, plugin: &Plugin, name: &str) -> String {
    let is_in_plugin = match kind {
        Kind::Skill | Kind::Command => true,
        Kind::Agent => plugin.agents.iter().any(|agent| agent.name == name),
        Kind::Server => plugin.servers.iter().any(|server| server.name == name),
    };
    if !is_in_plugin {
        name.to_owned()
    } else if kind == Kind::Server {
        format!("plugin:{}:{name}", plugin.name)
    } else {
        format!("{}:{name}", plugin.name)
    }
}
