//! Translates a plugin for Cline CLI, as measured at 3.0.76.
//!
//! The result is an Agent Plugin with more files: a script for the hooks and the session prose, agents, and workflows.
//! The registry, a JSON file, lists those for the script and for the installer.

mod components;
mod views;

pub(super) use self::views::TEMPLATES;
use self::views::{HookAdapter, Package, PackageScript, Registry, Script, SkillEntry};
use crate::generator::model::{Catalog, Kind, LossKind, MANIFEST, slug};
use crate::generator::translate::names::{at_most, hyphenated};
use crate::generator::translate::npm_package::PACKAGE_FILE;
use crate::generator::translate::output::{FILE_REPLACED, LossReason};
use crate::generator::translate::view::Content;
use crate::generator::translate::wiring::{
    AdapterHooks, AuthorHookLimit, BuiltinLimit, CANNOT_ASK, HookCaller, HookLimits,
};
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::RelPath;
use crate::hosts::agent_plugins::translate as agent_plugins;
use crate::protocol::event::Phase;
use crate::protocol::policy::Builtin;

pub(super) const REGISTRY_FILE: &str = "libexec/fnd-plugin.json";
pub(super) const SCRIPT: &str = "libexec/fnd-cline.js";

/// An agent's tool is `subagent_NAME`, and a tool's name may have 64 characters.
const MAX_AGENT_NAME: usize = 55;

const NEEDS_INSTALL: LossReason = LossReason {
    kind: LossKind::Component,
    effect: "Cline finds agents only in its own home, so `cline plugin install` brings none. A user-only command that it \
        installs works only in the terminal.",
    remedy: "Use `fnd-gen install`, which places them.",
};
const EXITS_FIRST: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "A headless session ends before a hook can send the model back to work.",
    remedy: "None is needed in the terminal, where it works.",
};
const SUBAGENT_STAYS_STOPPED: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "The hook runs, but cannot send a subagent back to work.",
    remedy: "Check the result in a hook after the `Agent` tool.",
};
const SHORT_WAIT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Cline waits 3 seconds for the hook. A later answer is dropped, and the user is told.",
    remedy: "Keep the hook short.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[CANNOT_ASK, BuiltinLimit { hooks: &Builtin::ASKING_AT_STOP, reason: EXITS_FIRST }],
    author_hooks: &[
        AuthorHookLimit { phase: Phase::SessionStart, tools: None, reason: SHORT_WAIT },
        AuthorHookLimit { phase: Phase::Prompt, tools: None, reason: SHORT_WAIT },
        AuthorHookLimit { phase: Phase::AfterTool, tools: None, reason: SHORT_WAIT },
        AuthorHookLimit { phase: Phase::Stop, tools: None, reason: EXITS_FIRST },
        AuthorHookLimit { phase: Phase::SubagentStop, tools: None, reason: SUBAGENT_STAYS_STOPPED },
    ],
    start_prose_risk: None,
};

pub(super) struct Cline;

impl Translator for Cline {
    /// The name of an MCP tool ends in a hash, which is not worked out here.
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify, sigil: "/", fills_placeholders: false, mcp_tool: None })
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        agent_plugins::start_plugin(out);
        let mut registry = Registry {
            name: slug(&plugin.name),
            skills: Vec::new(),
            workflows: Vec::new(),
            agents: plugin.agents.iter().map(|agent| components::write_agent(out, agent)).collect(),
            instructions: out.write_instructions(),
            hooks: wire_hooks(out),
        };
        for prompt in &plugin.prompts {
            // Cline cannot hide a skill from the model, and the model cannot run a workflow.
            if prompt.model_invocable {
                agent_plugins::write_skill(out, prompt);
                let description = out.with_host_names(&prompt.description).into_owned();
                registry.skills.push(SkillEntry { name: out.name(prompt.kind, &prompt.name), description });
            } else {
                registry.workflows.push(components::write_workflow(out, prompt));
            }
        }
        out.write_file(REGISTRY_FILE, &registry);
        out.write_file(SCRIPT, &Script { has_hooks: registry.hooks.is_some() });
        write_package(out);
        if !registry.agents.is_empty() || !registry.workflows.is_empty() {
            out.lose(&NEEDS_INSTALL, &RelPath::of(MANIFEST), "install");
        }
        agent_plugins::finish_plugin(out);
    }
}

/// Writes what `cline plugin install` needs.
fn write_package(out: &mut Output<'_>) {
    let package = out.npm_package("cline");
    if package.replaced.is_some() {
        out.lose(&FILE_REPLACED, &RelPath::of(PACKAGE_FILE), "cline");
    }
    out.write_file(PACKAGE_FILE, &Package(package));
    out.write_file("libexec/fnd-cline-package.js", &PackageScript {});
}

fn qualify(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Agent {
        at_most(MAX_AGENT_NAME, hyphenated(plugin, local))
    } else {
        agent_plugins::qualify(kind, plugin, local)
    }
}

/// Writes the adapter if any hook is to run, and returns the registry's table for it.
fn wire_hooks(out: &mut Output<'_>) -> Option<AdapterHooks> {
    let wired_hooks = out.wire_hooks(&LIMITS);
    let hooks = out.adapter_hooks(wired_hooks)?;
    out.write_file(HookCaller::PATH, &HookCaller {});
    out.write_file("libexec/fnd-cline-hooks.js", &HookAdapter {});
    Some(hooks)
}
