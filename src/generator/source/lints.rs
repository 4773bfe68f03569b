//! Warns of what a host would silently drop, cut or ignore in a Markdown component.
//!
//! [`check_frontmatter`] is for every kind of component. [`check_prompt`] adds the checks for skills and commands, and
//! [`check_agent`] the checks for agents.

use memchr::memmem;
use serde_json::Value;

use super::frontmatter::{Markdown, MissedOpening};
use super::spelling::COMMON_TOOLS;
use super::yaml::{self, DELIMITER};
use crate::base::words::with_commas;
use crate::generator::diagnostic::{Diagnostic, closest, did_you_mean};
use crate::generator::model::Kind;
use crate::protocol::Host;
use crate::protocol::tools::{AGENT_TOOLS, ToolPolicy, ToolRule};

/// How the calls of our own template helpers start.
const HELPER_CALLS: [&str; 5] = ["{{#if (on \"", "{{#unless (on \"", "{{skill \"", "{{agent \"", "{{plugin_root}}"];

/// The keys that Claude Code ignores in a plugin's agent, each with its fix.
const IGNORED_AGENT_KEYS: [(&str, &str); 3] = [
    ("permissionMode", "remove it"),
    ("hooks", "move the hooks to `hooks/hooks.json`"),
    ("allowed-tools", "did you mean `tools`?"),
];

/// Checks what skills, commands, agents and session prose have in common.
pub(super) fn check_frontmatter(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) {
    diagnostics.extend(unrendered_helper(file));
    let Some((frontmatter, _body)) = yaml::split_frontmatter(&file.text) else {
        diagnostics.extend(missed_opening(file));
        return;
    };
    if frontmatter.contains(DELIMITER) {
        diagnostics.push(early_end(file));
    }
    if is_description_cut_at_comment(file, frontmatter) {
        let warning = Diagnostic::warning("description", "YAML cuts the description at ` #`");
        diagnostics.push(file.at("description", warning.fix("put it in double quotes")));
    }
    for host in Host::all() {
        if file.fields.get(host.id()).is_some_and(Value::is_object) {
            let warning = Diagnostic::warning("ignored-key", format!("hosts ignore the key `{host}`"));
            let fix = format!("per-host settings go in fnd-gen.toml, under `[plugins.NAME.agents.AGENT.{host}]`");
            diagnostics.push(file.at(host.id(), warning.fix(fix)));
        }
    }
}

/// The warning for a call of one of our template helpers in a file that is not rendered.
fn unrendered_helper(file: &Markdown<'_>) -> Option<Diagnostic> {
    let has_braces = memmem::find(file.text.as_bytes(), b"{{").is_some();
    if !has_braces || file.display_path.ends_with(".hbs") {
        return None;
    }
    // Prose about the helpers puts them in backticks.
    let call = HELPER_CALLS.into_iter().find(|call| occurs_outside_backticks(&file.text, call))?;
    let warning = Diagnostic::warning("template", "this file is not a template, so the braces ship as text");
    Some(warning.file(&file.display_path).find(&file.text, call).fix("add `.hbs` to its name"))
}

fn occurs_outside_backticks(text: &str, needle: &str) -> bool {
    let mut parts_outside = text.split('`').step_by(2);
    parts_outside.any(|part| part.contains(needle))
}

/// The warning for a file that was meant to have frontmatter, and has none.
fn missed_opening(file: &Markdown<'_>) -> Option<Diagnostic> {
    // Frontmatter that opens well and never ends was reported as the file was parsed.
    if file.text.lines().next().is_some_and(yaml::is_delimiter) {
        return None;
    }
    let missed = MissedOpening::find(&file.text)?;
    let message = "frontmatter counts only if the first line is `---`, so every key here is ignored";
    // `at` points at the top of the file when it does not find the key.
    let no_key = "";
    Some(file.at(no_key, Diagnostic::warning("frontmatter", message).fix(missed.fix)))
}

/// The warning for three dashes inside the frontmatter.
fn early_end(file: &Markdown<'_>) -> Diagnostic {
    let after_opening = DELIMITER.len();
    let start = file.text[after_opening..].find(DELIMITER).map_or(0, |at| after_opening + at);
    Diagnostic::warning("frontmatter", "Claude Code ends the frontmatter at these dashes, and loses the rest of it")
        .file(&file.display_path)
        .span(&file.text, start..start + DELIMITER.len())
        .fix("write something else than three dashes")
}

/// Whether YAML took the end of the description for a comment.
fn is_description_cut_at_comment(file: &Markdown<'_>, frontmatter: &str) -> bool {
    let Some(typed) = frontmatter.lines().find_map(|line| line.strip_prefix("description:")) else { return false };
    let typed = typed.trim();
    let is_quoted_or_block = typed.starts_with(['"', '\'', '|', '>']);
    if is_quoted_or_block || !typed.contains(" #") {
        return false;
    }
    file.string("description").is_some_and(|parsed| parsed.len() < typed.len())
}

/// Checks a skill or a command. `description` is the one that hosts will be given.
pub(super) fn check_prompt(file: &Markdown<'_>, kind: Kind, description: &str, diagnostics: &mut Vec<Diagnostic>) {
    if kind == Kind::Skill && file.string("description").is_none() {
        let warning = Diagnostic::warning("description", "the model never sees a skill that has no description");
        diagnostics.push(file.at("name", warning.fix("add a `description`")));
    }
    if let Some(warning) = overlong_description(description) {
        diagnostics.push(file.at("description", warning));
    }
    for key in ["disable-model-invocation", "user-invocable"] {
        if file.flag(key).is_none()
            && let Some(typed) = file.string(key)
        {
            let message = format!("`{typed}` is neither true nor false, so `{key}` has no effect");
            let warning = Diagnostic::warning("ignored-key", message);
            diagnostics.push(file.at(key, warning.fix("write `true` or `false`, without quotes")));
        }
    }
    if file.fields.contains_key("tools") {
        let warning = Diagnostic::warning("ignored-key", "hosts ignore `tools` on a skill or command");
        diagnostics.push(file.at("tools", warning.fix("did you mean `allowed-tools`?")));
    }
}

/// The warning for a description that is too long for the strictest host. It says where each host cuts one.
fn overlong_description(description: &str) -> Option<Diagnostic> {
    let mut limits = Vec::new();
    for host in Host::all() {
        if let Some(limit) = host.facts().plugins.description_limit {
            limits.push((limit, host.title()));
        }
    }
    limits.sort_unstable();
    let (lowest_limit, strictest_host) = *limits.first()?;
    if description.chars().count() <= lowest_limit {
        return None;
    }
    let mut message = format!("{strictest_host} cuts a description near {} characters", with_commas(lowest_limit));
    for (limit, host) in limits.into_iter().skip(1) {
        message += &format!(", {host} near {}", with_commas(limit));
    }
    Some(Diagnostic::warning("description", message).fix("shorten it, and put the triggers first"))
}

/// Checks an agent, with the tool lists that were read from it.
pub(super) fn check_agent(file: &Markdown<'_>, tool_policy: &ToolPolicy, diagnostics: &mut Vec<Diagnostic>) {
    if file.string("description").is_none() {
        let message = "the model cannot tell when to use an agent that has no description";
        let fix = "add a `description`; every Markdown file among the agents is an agent";
        diagnostics.push(file.at("name", Diagnostic::warning("description", message).fix(fix)));
    }
    for (key, fix) in IGNORED_AGENT_KEYS {
        if file.fields.contains_key(key) {
            let message = format!("Claude Code ignores `{key}` in a plugin's agent");
            diagnostics.push(file.at(key, Diagnostic::warning("ignored-key", message).fix(fix)));
        }
    }
    let allowed = tool_policy.allow.as_deref().unwrap_or(&[]);
    for warning in allowed.iter().filter_map(check_tool_rule) {
        diagnostics.push(file.at("tools", warning));
    }
    for warning in tool_policy.deny.iter().filter_map(check_tool_rule) {
        diagnostics.push(file.at("disallowedTools", warning));
    }
}

/// The warning for an agent's tool rule that misspells its tool, or has a scope that Claude Code ignores. The scope is
/// the part in brackets, as in `Bash(git add:*)`. It has an effect only on the tools that start subagents.
fn check_tool_rule(rule: &ToolRule) -> Option<Diagnostic> {
    let tool = rule.tool.as_str();
    if let Some(meant) = closest(tool, COMMON_TOOLS)
        && meant != tool
    {
        return Some(Diagnostic::warning("tool-list", format!("there is no tool `{tool}`")).fix(did_you_mean(meant)));
    }
    if rule.scope.is_some() && !AGENT_TOOLS.contains(&tool) {
        let message = format!("Claude Code reads `{rule}` on an agent as all of `{tool}`");
        let fix = "limit commands with a hook or with the user's permission rules";
        return Some(Diagnostic::warning("tool-list", message).fix(fix));
    }
    None
}
