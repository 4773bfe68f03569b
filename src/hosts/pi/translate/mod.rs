//! Translates a plugin for Pi, as measured at 1.10.0.
//!
//! `package.json` names one extension, a script that is the same for every plugin. It reads the registry, a JSON file
//! that lists the plugin's components, and registers them with Pi.

mod components;
mod views;

pub(super) use self::views::TEMPLATES;
use self::views::{Extension, HookAdapter, Package, Registry};
use crate::generator::model::{Catalog, Kind, LossKind, Transport, slug};
use crate::generator::translate::names::hyphenated;
use crate::generator::translate::npm_package::PACKAGE_FILE;
use crate::generator::translate::output::{FILE_REPLACED, LossReason};
use crate::generator::translate::view::Content;
use crate::generator::translate::wiring::{
    AdapterHooks, AuthorHookLimit, BuiltinLimit, CANNOT_STOP_COMPACTION, HookCaller, HookLimits,
};
use crate::generator::translate::{ListedPlugin, Naming, Output, Translator};
use crate::generator::tree::RelPath;
use crate::hosts::opencode::translate::servers::mcp_servers;
use crate::protocol::event::Phase;
use crate::protocol::policy::{Builtin, Tools};

pub(super) const REGISTRY_FILE: &str = "libexec/fnd-plugin.json";

const SSE: LossReason = LossReason {
    kind: LossKind::McpServer,
    effect: "Pi has no SSE client. It tries the address as streamable HTTP, which an SSE-only server refuses.",
    remedy: "Give the server's streamable `url` under `[plugins.NAME.mcp.SERVER.pi]`.",
};
const LARGE_RESULT: LossReason = LossReason {
    kind: LossKind::Hooks,
    effect: "Pi cuts an MCP result near 20 KB before a hook runs, so the hook sees only that much.",
    remedy: "None is needed: Pi names the file that holds the rest.",
};

const LIMITS: HookLimits = HookLimits {
    built_in_hooks: &[BuiltinLimit { hooks: &[Builtin::McpSlim], reason: LARGE_RESULT }],
    author_hooks: &[
        CANNOT_STOP_COMPACTION,
        AuthorHookLimit { phase: Phase::AfterTool, tools: Some(Tools::Mcp), reason: LARGE_RESULT },
    ],
    start_prose_risk: None,
};

pub(super) struct Pi;

impl Translator for Pi {
    fn naming(&self) -> Option<Naming> {
        Some(Naming { qualify, sigil: "/skill:", fills_placeholders: true, mcp_tool: Some(components::mcp_tool_name) })
    }

    fn catalog(&self, _: &Catalog, _: &[ListedPlugin<'_>]) -> Option<Content> {
        None
    }

    fn plugin(&self, out: &mut Output<'_>) {
        let plugin = out.plugin;
        out.keep_plain_files();
        let registry = Registry {
            name: slug(&plugin.name),
            version: plugin.version(),
            data_folder: plugin.data_folder(),
            skills: plugin.prompts.iter().map(|prompt| components::write_skill(out, prompt)).collect(),
            agents: plugin.agents.iter().map(|agent| components::write_agent(out, agent)).collect(),
            instructions: out.write_instructions(),
            mcp_servers: mcp_servers(out),
            hooks: wire_hooks(out),
        };
        lose_sse(out);
        out.write_file(REGISTRY_FILE, &registry);
        out.write_file("libexec/fnd-pi.js", &Extension { has_hooks: registry.hooks.is_some() });
        write_package(out);

        out.restore_named_skills();
        let no_translated_keys = &[];
        out.lose_plugin_parts(no_translated_keys);
    }
}

/// Pi warns of a colon in a skill's name. Agents are known only to our extension.
fn qualify(kind: Kind, plugin: &str, local: &str) -> String {
    if kind == Kind::Agent { format!("{plugin}:{local}") } else { hyphenated(plugin, local) }
}

/// Writes the adapter if any hook is to run, and returns the registry's table for it.
fn wire_hooks(out: &mut Output<'_>) -> Option<AdapterHooks> {
    let wired_hooks = out.wire_hooks(&LIMITS);
    let hooks = out.adapter_hooks(wired_hooks)?;
    out.write_file(HookCaller::PATH, &HookCaller {});
    out.write_file("libexec/fnd-pi-hooks.js", &HookAdapter {});
    Some(hooks)
}

fn lose_sse(out: &mut Output<'_>) {
    for server in out.servers() {
        if matches!(server.transport, Transport::Http { sse: true, .. }) {
            out.lose(&SSE, &server.declared_in, &server.name);
        }
    }
}

fn write_package(out: &mut Output<'_>) {
    let package = out.npm_package("pi");
    let own_extension = out.own_hooks().map(|path| path.dotted());
    if package.replaced.is_some() && own_extension.is_none() {
        out.lose(&FILE_REPLACED, &RelPath::of(PACKAGE_FILE), "pi");
    }
    out.write_file(PACKAGE_FILE, &Package { package, own_extension });
}
