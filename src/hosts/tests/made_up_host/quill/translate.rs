//! A plugin as Quill takes it: one manifest with the agents and the hooks. Quill has no skills, commands or servers.

use serde::Serialize;

use super::settings::{Ink, QuillAgent};
use crate::generator::BuiltInTemplate;
use crate::generator::model::{Agent, Catalog, Kind, LossKind, slug};
use crate::generator::translate::format::{Format, Nulls};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::output::{LossReason, WHOLE_FILE};
use crate::generator::translate::view::{Content, View};
use crate::generator::translate::wiring::HookLimits;
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};

/// A real host keeps its templates in `templates/`, and lists them with `embed_templates!`.
pub(super) const TEMPLATES: &[BuiltInTemplate] = &[BuiltInTemplate {
    name: Manifest::TEMPLATE,
    format: Format::Json(Nulls::Dropped),
    text: include_str!("quill.json.hbs"),
}];

const NO_SUCH_COMPONENT: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "Quill has only agents and hooks, so this is left out.",
    remedy: "Move what matters into an agent.",
};
const NO_TOOL_LISTS: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Quill gives every agent every tool.",
    remedy: "State the limits in the agent's text.",
};

#[derive(Serialize)]
struct Manifest<'a> {
    name: String,
    version: Option<&'a str>,
    agents: Vec<AgentEntry<'a>>,
    hooks: Vec<HookEntry>,
}

impl View for Manifest<'_> {
    const TEMPLATE: &'static str = "quill/quill.json";
    const NAME: &'static str = "manifest";
}

#[derive(Serialize)]
struct AgentEntry<'a> {
    name: &'a str,
    model: Option<&'a str>,
    ink: Option<Ink>,
    instructions: String,
}

#[derive(Serialize)]
struct HookEntry {
    event: &'static str,
    matcher: Option<String>,
    command: String,
}

pub(super) struct Quill;

impl Translator for Quill {
    fn naming(&self) -> Option<Naming> {
        Some(Naming {
            qualify: |_kind, plugin, local| hyphenated(plugin, local),
            sigil: "/",
            fills_placeholders: false,
            mcp_tool: None,
        })
    }

    fn catalog(&self, _catalog: &Catalog, _plugins: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let manifest = Manifest {
            name: slug(&plugin.name),
            version: plugin.version(),
            agents: plugin.agents.iter().map(|agent| agent_entry(out, agent)).collect(),
            hooks: hook_entries(out),
        };
        out.write_file("quill.json", &manifest);
        for skill_or_command in &plugin.prompts {
            out.lose(&NO_SUCH_COMPONENT, &skill_or_command.path, WHOLE_FILE);
        }
        for server in &plugin.servers {
            out.lose(&NO_SUCH_COMPONENT, &server.declared_in, &server.name);
        }
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

fn agent_entry<'a>(out: &mut Output<'a>, agent: &'a Agent) -> AgentEntry<'a> {
    if !agent.tool_policy.is_open() {
        out.lose(&NO_TOOL_LISTS, &agent.path, agent.tool_policy_key());
    }
    let no_translated_keys = &[];
    out.lose_agent_fields(agent, no_translated_keys);
    let settings: QuillAgent = out.agent_settings(&agent.name);
    AgentEntry {
        name: out.name(Kind::Agent, &agent.name),
        model: out.agent_model(agent).model,
        ink: settings.ink,
        instructions: out.agent_prose(agent).into_body(),
    }
}

fn hook_entries(out: &mut Output<'_>) -> Vec<HookEntry> {
    let mut entries = Vec::new();
    for hook in out.wire_hooks(&HookLimits::NONE) {
        let command = out.hook_command("QUILL_PACK", &hook);
        entries.push(HookEntry { event: hook.event, matcher: hook.matcher, command });
    }
    entries
}
