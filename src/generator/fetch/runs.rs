//! What a plugin makes a host run by itself, which a user sees and agrees to before an install.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::hash::sha256;
use crate::base::text::shell_quote;
use crate::base::words::list_at_most;
use crate::generator::model::{Object, Plugin, Transport, as_text};
use crate::generator::source::Project;
use crate::generator::source::config::PluginConfig;
use crate::generator::source::file_references::{files_at, references_in, references_in_value};
use crate::generator::source::scripts::is_script;
use crate::generator::tree::RelPath;
use crate::protocol::Host;

const MAX_NAMED_TEMPLATES: usize = 5;
const MONITORS_FILE: &str = "monitors/monitors.json";

/// It is stored in receipts and in the lock file, so that an update can tell whether it has changed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Runs {
    /// A line for each hook, server and the like.
    pub(crate) commands: Vec<String>,
    /// A hash of the plugin's files that those may run. It is empty if nothing runs.
    pub(crate) scripts: String,
}

impl Runs {
    /// The result is the same whichever hosts are chosen, so that adding a host does not look like a change.
    pub(super) fn of(plugin: &Plugin, project: &Project) -> Self {
        let settings = project.config.plugin(&plugin.name);
        let mut commands = hook_lines(plugin);
        commands.extend(server_lines(plugin));
        commands.extend(lines_from_settings(settings));
        let overrides = template_overrides(project);
        if !overrides.is_empty() {
            let paths: Vec<_> = overrides.iter().map(|(path, _)| path).collect();
            let names = list_at_most(MAX_NAMED_TEMPLATES, &paths);
            commands.push(format!("templates, which may write commands of their own: {names}"));
        }
        if commands.is_empty() {
            return Self::default();
        }
        let scripts =
            files_that_may_run(plugin, &commands).into_iter().map(|path| (path, &plugin.files[path].bytes[..]));
        let hashes: Vec<String> =
            scripts.chain(overrides).map(|(path, bytes)| format!("{} {path}", sha256(bytes))).collect();
        Self {
            commands: commands.iter().map(|line| visible(line)).collect(),
            scripts: sha256(hashes.join("\n").as_bytes()),
        }
    }
}

/// The hooks of the plugin, and those in the frontmatter of its skills and agents.
fn hook_lines(plugin: &Plugin) -> Vec<String> {
    let mut lines = Vec::new();
    for handler in &plugin.hooks.handlers {
        lines.push(format!("hook {}: {}", handler.label(), action_of(&handler.fields)));
    }
    let prompts = plugin.prompts.iter().map(|prompt| (&prompt.name, &prompt.fields));
    for (name, fields) in prompts.chain(plugin.agents.iter().map(|agent| (&agent.name, &agent.fields))) {
        lines.extend(fields.get("hooks").map(|hooks| format!("hooks of {name}: {hooks}")));
    }
    lines.extend(plugin.hooks.module_entry_points.iter().map(|path| format!("hook module: {path}")));
    let monitors_file =
        plugin.files.get(MONITORS_FILE).and_then(|file| serde_json::from_slice::<Value>(&file.bytes).ok());
    lines.extend(
        plugin.fields.get("monitors").into_iter().chain(&monitors_file).map(|monitors| format!("monitors: {monitors}")),
    );
    lines
}

/// The command of a hook or a language server, or else its URL or its prompt.
fn action_of(fields: &Object) -> String {
    let Some(command) = fields.get("command") else { return Value::from(fields.clone()).to_string() };
    let arguments = fields.get("args").and_then(Value::as_array).into_iter().flatten();
    arguments.fold(as_text(command), |line, argument| format!("{line} {}", shell_quote(&as_text(argument))))
}

fn server_lines(plugin: &Plugin) -> Vec<String> {
    let mut lines = Vec::new();
    for server in &plugin.servers {
        let mut words = Vec::new();
        match &server.transport {
            Transport::Stdio { command, args, env } => {
                words.extend(env.iter().map(|(name, value)| format!("{name}={value}")));
                words.extend([command].into_iter().chain(args).cloned());
            }
            Transport::Http { url, headers, .. } => {
                words.push(url.clone());
                words.extend(headers.iter().map(|(name, value)| format!("({name}: {value})")));
            }
            Transport::WebSocket => words.push("a WebSocket".to_owned()),
        }
        // One of these, `headersHelper`, is a command.
        words.extend(server.claude_keys.iter().map(|key| format!("(with {key})")));
        lines.push(format!("server {}: {}", server.name, words.join(" ")));
    }
    lines.extend(plugin.bundles.iter().map(|path| format!("server bundle: {path}")));
    for (name, server) in &plugin.language_servers {
        lines.push(format!("language server {name}: {}", server.as_object().map(action_of).unwrap_or_default()));
    }
    lines
}

/// What the plugin's `fnd-gen.toml` adds, for all hosts or for one.
fn lines_from_settings(settings: &PluginConfig) -> Vec<String> {
    let mut lines = Vec::new();
    let built_in: BTreeSet<_> = Host::all().flat_map(|host| settings.hooks.wired_for(host).into_keys()).collect();
    if !built_in.is_empty() {
        lines.push(format!("hooks of fnd-hook: {}", Vec::from_iter(built_in.iter().map(|hook| hook.id())).join(", ")));
    }
    if let Some(index) = &settings.hooks.skill_index {
        let commands = index.command.iter().chain(index.watch.iter().map(|watch| &watch.command));
        lines.extend(commands.map(|words| format!("hook skill-index: {}", words.join(" "))));
    }
    for host in Host::translated() {
        lines.extend(settings.own_hooks.on(host).map(|path| format!("hooks on {host}: {path}")));
        let language_servers = settings.manifest.on(host).and_then(|members| members.get("lspServers"));
        lines.extend(language_servers.map(|servers| format!("language servers on {host}: {servers}")));
        for (name, overrides) in &settings.mcp {
            let Some(server) = overrides.on(host).filter(|server| server.enabled != Some(false)) else { continue };
            let mut words: Vec<String> =
                server.env.iter().flatten().map(|(name, value)| format!("{name}={value}")).collect();
            words.extend(server.url.iter().chain(&server.command).chain(server.args.iter().flatten()).cloned());
            lines.push(format!("server {name} on {host}: {}", words.join(" ")));
        }
    }
    lines
}

/// The source's overrides of templates, except those that write prose.
fn template_overrides(project: &Project) -> Vec<(&RelPath, &[u8])> {
    let templates = project.templates_in_memory.iter().flatten();
    let for_code = templates.filter(|(path, _)| path.name().ends_with(".hbs") && !path.name().ends_with(".md.hbs"));
    for_code.map(|(path, file)| (path, &file.bytes[..])).collect()
}

/// The files that the commands lead to. Since not every path can be found, each script outside the skills counts too.
fn files_that_may_run<'a>(plugin: &'a Plugin, commands: &[String]) -> BTreeSet<&'a RelPath> {
    let existing: BTreeSet<RelPath> = plugin.files.keys().cloned().collect();
    let mut pending = references_in_value(&commands.into(), &existing);
    let scripts = plugin.files.iter().filter(|(path, file)| !path.is_within("skills") && is_script(path, file));
    pending.extend(scripts.map(|(path, _)| path.clone()).chain(plugin.hook_and_server_files.iter().cloned()));

    let mut found = BTreeSet::new();
    while let Some(next) = pending.pop() {
        for path in files_at(&existing, &next) {
            let Some((path, file)) = plugin.files.get_key_value(path) else { continue };
            // A hook may read prose, but does not run it.
            if !path.name().ends_with(".md") && found.insert(path) {
                pending.extend(references_in(path, file, &existing).into_iter().map(|reference| reference.target));
            }
        }
    }
    found
}

/// A control character could hide a part of the command on a terminal, so each is written as its escape.
fn visible(line: &str) -> String {
    line.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}
