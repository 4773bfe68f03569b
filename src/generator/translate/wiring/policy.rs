//! Builds the policy: the file from which `fnd-hook` learns what one plugin wants on one host.
//!
//! Some hosts cap the text that one handler may send to the model. A session's start is then split over several
//! handlers, which are called parts and are numbered from 0.

use std::collections::BTreeMap;

use serde_json::Value;

use super::limits::HookLimits;
use crate::base::hash::sha256;
use crate::generator::model::{Kind, LossKind, MANIFEST, Plugin, Prompt, Transport};
use crate::generator::translate::names::server_in_claude_tool_name;
use crate::generator::translate::output::{LossReason, Output};
use crate::generator::tree::RelPath;
use crate::protocol::policy::{
    AgentPolicy, Builtin, FORMAT, OptionPolicy, Policy, Prose, ServerPolicy, Skill, SkillIndex,
};

/// These hooks may send much text at a session's start. Where a host caps that text, each gets a part to itself.
const HOOKS_WITH_LONG_CONTEXT: [Builtin; 4] =
    [Builtin::Memory, Builtin::SkillIndex, Builtin::TeamSkills, Builtin::Notes];

const DEFAULT_MAX_INDEXED_SKILLS: usize = 60;
/// How many hex digits of the hash of a skill's text stand for its version.
const SKILL_VERSION_DIGITS: usize = 8;

const UNSUPPORTED: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host has no way to do what this built-in hook does.",
    remedy: "Leave the host out of the hook's `hosts`.",
};
const FAILURES_STAY_LONG: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The host lets no hook replace the output of a command that has failed, so that output is not shortened.",
    remedy: "None is needed: the model gets what it would get without the hook.",
};

/// The plugin's policy, as yet without the author's own hooks.
pub(super) fn build(out: &mut Output<'_>, limits: &HookLimits) -> Policy {
    let plugin = out.plugin;
    let mut hooks = out.settings().hooks.wired_for(out.host);
    lose_built_in_abilities(out, &hooks, limits);
    hooks.retain(|hook, _| is_worth_wiring(out, *hook));

    let mut policy = Policy {
        format: FORMAT,
        plugin: plugin.name.clone(),
        version: field_for_tools(out, "version"),
        repository: field_for_tools(out, "repository"),
        data: plugin.data_folder(),
        cap: out.host.facts().prose.hook_cap,
        parts: BTreeMap::new(),
        is_in_project: plugin.is_in_project,
        has_module: !plugin.hooks.module_declarations.is_empty() && out.host.is_native(),
        skill_index: if hooks.contains_key(&Builtin::SkillIndex) { skill_index(out) } else { None },
        hooks,
        profiles: out.settings().profiles.clone(),
        readers: readers(out),
        agents: agents(out),
        servers: servers(out),
        options: options(plugin),
        handlers: Vec::new(),
        commands: BTreeMap::new(),
        prose: out.session_prose_for_hook(limits.start_prose_risk.as_ref()),
    };
    if policy.cap.is_some() {
        give_long_hooks_own_parts(&mut policy);
    }
    policy
}

/// A text in the plugin's manifest, if the plugin has `fnd-tools`, which alone reads it.
fn field_for_tools(out: &Output<'_>, key: &str) -> Option<String> {
    if !out.settings().tools {
        return None;
    }
    out.plugin.fields.get(key)?.as_str().map(str::to_owned)
}

/// For each of the plugin's skills and commands that is typed in another way on this host, Claude Code's spelling.
pub(super) fn renamed_commands(out: &Output<'_>) -> BTreeMap<String, String> {
    let mut commands = BTreeMap::new();
    for prompt in out.plugin.prompts.iter().filter(|prompt| prompt.user_invocable) {
        let on_host = format!("{}{}", out.names.sigil(), out.name(prompt.kind, &prompt.name));
        commands.insert(on_host, format!("/{}:{}", out.plugin.name, prompt.name));
    }
    commands.retain(|on_host, in_claude| on_host != in_claude);
    commands
}

/// How many parts a session's start needs: the parts with prose, and then one for each hook in `policy.parts`.
pub(super) fn session_start_parts(policy: &Policy) -> usize {
    prose_parts(&policy.prose) + policy.parts.len()
}

/// How many parts the prose fills. Part 0 counts even without prose, since every hook without its own part runs there.
fn prose_parts(prose: &[Prose]) -> usize {
    let last_part = prose.iter().map(|piece| piece.part).max().unwrap_or(0);
    last_part + 1
}

fn give_long_hooks_own_parts(policy: &mut Policy) {
    for hook in HOOKS_WITH_LONG_CONTEXT {
        if policy.hooks.contains_key(&hook) {
            let next_part = session_start_parts(policy);
            policy.parts.insert(hook, next_part);
        }
    }
}

/// Records a loss for each built-in hook that the config asks for, and that the host runs less well or not at all.
fn lose_built_in_abilities(out: &mut Output<'_>, configured: &BTreeMap<Builtin, bool>, limits: &HookLimits) {
    // A built-in hook has no file in the plugin, so its losses are listed under the manifest.
    let manifest = RelPath::of(MANIFEST);
    for &hook in configured.keys() {
        if !out.host.facts().hooks.supports(hook) {
            out.lose(&UNSUPPORTED, &manifest, hook.id());
        }
    }
    let facts = &out.host.facts().hooks;
    if configured.contains_key(&Builtin::ShellSlim)
        && facts.supports(Builtin::ShellSlim)
        && !facts.replaces_failed_result
    {
        out.lose(&FAILURES_STAY_LONG, &manifest, Builtin::ShellSlim.id());
    }
    for limit in limits.built_in_hooks {
        for hook in limit.hooks {
            if configured.contains_key(hook) {
                out.lose(&limit.reason, &manifest, hook.id());
            }
        }
    }
}

/// Whether the host can run a built-in hook, and the hook would have a purpose there.
fn is_worth_wiring(out: &Output<'_>, hook: Builtin) -> bool {
    let facts = &out.host.facts().hooks;
    if !facts.supports(hook) || facts.needless.contains(&hook) {
        return false;
    }
    if hook == Builtin::AgentFence {
        // This hook enforces agents' tool lists, so it needs an agent that has such a list.
        return out.plugin.agents.iter().any(|agent| !agent.tool_policy.is_open());
    }
    true
}

/// The settings of the `skill-index` hook. It lists the plugin's own skills, unless a command supplies the list.
fn skill_index(out: &Output<'_>) -> Option<SkillIndex> {
    let settings = out.settings().hooks.skill_index.as_ref()?;
    let mut skills = Vec::new();
    if settings.command.is_none() {
        let model_invocable_skills = out.plugin.prompts.iter().filter(|prompt| prompt.model_invocable);
        skills.extend(model_invocable_skills.map(|prompt| indexed_skill(out, prompt)));
    }
    Some(SkillIndex {
        skills,
        command: settings.command.clone(),
        max: settings.max.unwrap_or(DEFAULT_MAX_INDEXED_SKILLS),
        watch: settings.watch.clone(),
    })
}

fn indexed_skill(out: &Output<'_>, prompt: &Prompt) -> Skill {
    Skill {
        name: out.names.on_host(out.host, prompt.kind, out.plugin, &prompt.name),
        description: out.with_host_names(&prompt.description).into_owned(),
        version: sha256(prompt.body.as_bytes())[..SKILL_VERSION_DIGITS].into(),
    }
}

/// Claude Code's names of the subagents that, by the config, write no code.
fn readers(out: &Output<'_>) -> Vec<String> {
    let Some(settings) = &out.settings().hooks.conventions else { return Vec::new() };
    let mut readers = Vec::new();
    for name in &settings.readers {
        let is_plugins_agent = out.plugin.agents.iter().any(|agent| agent.name == *name);
        readers.push(if is_plugins_agent { out.plugin.claude_agent_name(name) } else { name.clone() });
    }
    readers
}

/// The plugin's agents, by the host's names.
fn agents(out: &Output<'_>) -> BTreeMap<String, AgentPolicy> {
    let mut agents = BTreeMap::new();
    for agent in &out.plugin.agents {
        let claude_name = out.plugin.claude_agent_name(&agent.name);
        let host_name = host_name_or(out, Kind::Agent, &agent.name, &claude_name);
        let fence = serde_json::value::to_raw_value(&agent.tool_policy).unwrap_or_default();
        let mcp_fence = out.settings().hooks.mcp_fence.as_ref();
        let mcp_tools = mcp_fence.and_then(|settings| settings.agents.get(&agent.name)).cloned();
        agents.insert(host_name, AgentPolicy { name: claude_name, fence, mcp_tools });
    }
    agents
}

/// The plugin's MCP servers, by the host's names.
fn servers(out: &Output<'_>) -> BTreeMap<String, ServerPolicy> {
    let mut servers = BTreeMap::new();
    for server in &out.plugin.servers {
        let claude_name = if out.plugin.is_in_project {
            server.name.clone()
        } else {
            server_in_claude_tool_name(&out.plugin.name, &server.name)
        };
        let host_name = host_name_or(out, Kind::Server, &server.name, &claude_name);
        servers.insert(host_name, ServerPolicy { name: claude_name, output: output_folder(&server.transport) });
    }
    servers
}

/// The host's name for a component, or `claude_name` on a host that has no naming of its own.
fn host_name_or(out: &Output<'_>, kind: Kind, name: &str, claude_name: &str) -> String {
    let host_name = out.name(kind, name);
    if host_name.is_empty() { claude_name.to_owned() } else { host_name.to_owned() }
}

/// The value of a browser server's `--output-dir`.
fn output_folder(transport: &Transport) -> Option<String> {
    let Transport::Stdio { args, .. } = transport else { return None };
    let next_word = args.iter().skip_while(|word| *word != "--output-dir").nth(1);
    let folder = match next_word {
        Some(folder) => folder.as_str(),
        None => args.iter().find_map(|word| word.strip_prefix("--output-dir="))?,
    };
    Some(folder.trim_start_matches("${CLAUDE_PROJECT_DIR}/").to_owned())
}

/// The plugin's `userConfig` options, by key.
fn options(plugin: &Plugin) -> BTreeMap<String, OptionPolicy> {
    let Some(Value::Object(declared)) = plugin.fields.get("userConfig") else { return BTreeMap::new() };
    let mut options = BTreeMap::new();
    for key in declared.keys() {
        let option = OptionPolicy { variable: plugin.option_variable(key), default: plugin.option_default(key) };
        options.insert(key.clone(), option);
    }
    options
}
