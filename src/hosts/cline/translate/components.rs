//! Cline's agents and workflows. A workflow is a text that only the user can send, by typing its name.

use std::collections::BTreeSet;

use super::views::{AgentView, NamedFile};
use crate::generator::model::{Agent, Kind, LossKind, Prompt};
use crate::generator::translate::agent_tools::ToolVocabulary;
use crate::generator::translate::agents::{max_turns, or_description};
use crate::generator::translate::instructions::PlainText;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::translate::prose::PluginRoot;
use crate::generator::tree::RelPath;
use crate::protocol::PLUGIN_ROOT;

/// Cline offers one of the two, by the model.
const EDIT_TOOLS: &[&str] = &["editor", "apply_patch"];

/// These are all the tools that a subagent can have. It never gets an MCP tool, so none needs to be denied.
const TOOLS: ToolVocabulary = ToolVocabulary {
    tools: &[
        ("Bash", &["run_commands"]),
        ("Read", &["read_files"]),
        ("Write", EDIT_TOOLS),
        ("Edit", EDIT_TOOLS),
        ("MultiEdit", EDIT_TOOLS),
        ("Grep", &["search_codebase"]),
        ("Skill", &["skills"]),
        ("WebFetch", &["fetch_web_content"]),
        ("AskUserQuestion", &["ask_question"]),
    ],
    allow_mcp: |_server, _tool| None,
    deny_list: Some(|server, _tool| Some(server.to_owned())),
};

const NO_MCP_TOOLS: LossReason = LossReason {
    kind: LossKind::AgentTools,
    effect: "Cline gives a subagent no MCP tool, so the agent cannot use the plugin's servers.",
    remedy: "Have the main agent make those calls.",
};
const SKILL_AS_WORKFLOW: LossReason = LossReason {
    kind: LossKind::Invocation,
    effect: "Cline cannot hide a skill from the model, so this one is a workflow, and is not listed as a skill.",
    remedy: "None is needed: the user types it as before.",
};

pub(super) fn write_agent<'a>(out: &mut Output<'a>, agent: &'a Agent) -> NamedFile<'a> {
    let no_efforts = &[];
    let view =
        AgentView { basic: out.basic_agent(agent, no_efforts), tools: tools(out, agent), max_turns: max_turns(agent) };
    let file = RelPath::of(&format!("agents/{}.yml", out.local_name(Kind::Agent, &agent.name)));
    let body = or_description(out.agent_prose(agent).into_body(), agent);
    out.write_component(file.clone(), &agent.path, &view, body);
    if agent.tool_policy.allow.is_none() && !out.plugin.servers.is_empty() {
        out.lose(&NO_MCP_TOOLS, &agent.path, "tools");
    }
    let translated_keys = &["maxTurns"];
    out.lose_agent_fields(agent, translated_keys);
    NamedFile { name: view.basic.name, file }
}

/// Cline has no list of denied tools, so an agent that has one gets a list of all the others.
fn tools(out: &mut Output<'_>, agent: &Agent) -> Option<Vec<String>> {
    let lists = out.tool_lists(agent, &TOOLS);
    if lists.allowed.is_some() || lists.denied.is_empty() {
        return lists.allowed;
    }
    let every_tool = TOOLS.tools.iter().flat_map(|(_, host_tools)| host_tools.iter().map(|tool| (*tool).to_owned()));
    let others: BTreeSet<String> = every_tool.filter(|tool| !lists.denied.contains(tool)).collect();
    Some(others.into_iter().collect())
}

/// Cline adds the user's arguments after a workflow's text. The install fills in the plugin's folder.
pub(super) fn write_workflow<'a>(out: &mut Output<'a>, prompt: &'a Prompt) -> NamedFile<'a> {
    let folder = prompt.path.parent();
    let mut body = out.static_prompt_body(prompt, &folder, PluginRoot::Placeholder);
    if prompt.kind == Kind::Skill {
        body = format!("> Relative paths lead from `{PLUGIN_ROOT}/{folder}`.\n\n{}", body.trim_start_matches('\n'));
        out.lose(&SKILL_AS_WORKFLOW, &prompt.path, "disable-model-invocation");
    }
    let file = RelPath::of(&format!("commands/{}.md", out.local_name(prompt.kind, &prompt.name)));
    out.write_component(file.clone(), &prompt.path, &PlainText {}, body);
    let no_translated_keys = &[];
    out.lose_prompt_fields(prompt, no_translated_keys);
    NamedFile { name: out.name(prompt.kind, &prompt.name), file }
}
