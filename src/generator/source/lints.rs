//! Warnings of what a host would drop, cut or ignore without a word.

use std::collections::BTreeSet;

use super::frontmatter::{Markdown, missed_opening};
use super::{PluginSource, yaml};
use crate::base::words::grouped;
use crate::generator::diagnostic::{Diagnostic, closest};
use crate::generator::model::{Kind, shown};
use crate::generator::tree::{RelPath, Tree};
use crate::protocol::Host;
use crate::protocol::tools::{AGENT_TOOLS, ToolPolicy};

pub(super) const COMMON_TOOLS: [&str; 10] =
    ["Bash", "Read", "Write", "Edit", "Grep", "Glob", "WebFetch", "WebSearch", "Skill", "Agent"];

pub(super) fn misspelt_key(key: &str, known: &[&str]) -> Option<Diagnostic> {
    let meant = if known.contains(&key) { None } else { closest(key, known.iter().copied()) }?;
    Some(
        Diagnostic::warning("unknown-key", format!("hosts ignore the key `{key}`"))
            .fix(format!("did you mean `{meant}`?")),
    )
}

fn warn(file: &Markdown<'_>, key: &str, code: &'static str, message: &str, fix: &str) -> Diagnostic {
    file.at(key, Diagnostic::warning(code, message).fix(fix))
}

/// Our own helpers, in a file that is not rendered. Prose about them puts them in backticks.
fn unrendered(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) {
    let prose = || file.text.split('`').step_by(2);
    let tags = ["{{#if (on \"", "{{#unless (on \"", "{{skill \"", "{{agent \"", "{{plugin_root}}"];
    if memchr::memmem::find(file.text.as_bytes(), b"{{").is_some() && !file.shown.ends_with(".hbs") {
        let warning = |tag| {
            Diagnostic::warning("template", "this file is not a template, so the braces ship as text")
                .file(&file.shown)
                .find(file.text, tag)
                .fix("add `.hbs` to its name")
        };
        diagnostics.extend(tags.into_iter().find(|tag| prose().any(|text| text.contains(tag))).map(warning));
    }
}

pub(super) fn frontmatter(file: &Markdown<'_>, diagnostics: &mut Vec<Diagnostic>) {
    unrendered(file, diagnostics);
    let Some((head, _)) = yaml::split_frontmatter(file.text) else {
        let message = "frontmatter counts only if the first line is `---`, so every key here is ignored";
        diagnostics.extend(missed_opening(file.text).map(|(fix, _)| warn(file, "", "frontmatter", message, fix)));
        return;
    };
    if head.contains("---") {
        let warning = Diagnostic::warning(
            "frontmatter",
            "Claude Code ends the frontmatter at these dashes, and loses the rest of it",
        );
        let at = file.text[3..].find("---").map_or(0, |at| at + 3);
        diagnostics
            .push(warning.file(&file.shown).span(file.text, at..at + 3).fix("write something else than three dashes"));
    }
    let typed = head.lines().find_map(|line| line.strip_prefix("description:")).map_or("", str::trim);
    if typed.contains(" #")
        && !typed.starts_with(['"', '\'', '|', '>'])
        && file.string("description").is_some_and(|read| read.len() < typed.len())
    {
        diagnostics.push(warn(
            file,
            "description",
            "description",
            "YAML cuts the description at ` #`",
            "put it in double quotes",
        ));
    }
    for host in Host::all().filter(|host| file.fields.get(host.id()).is_some_and(|value| value.is_object())) {
        let fix = format!("per-host settings go in fnd-gen.toml, under `[plugins.NAME.agents.AGENT.{host}]`");
        diagnostics.push(warn(file, host.id(), "ignored-key", &format!("hosts ignore the key `{host}`"), &fix));
    }
}

pub(super) fn prompt(file: &Markdown<'_>, kind: Kind, description: &str, diagnostics: &mut Vec<Diagnostic>) {
    if kind == Kind::Skill && file.string("description").is_none() {
        diagnostics.push(warn(
            file,
            "name",
            "description",
            "the model never sees a skill that has no description",
            "add a `description`",
        ));
    }
    if let Some(message) = cut_description(description) {
        diagnostics.push(warn(file, "description", "description", &message, "shorten it, and put the triggers first"));
    }
    for key in ["disable-model-invocation", "user-invocable"].into_iter().filter(|key| file.flag(key).is_none()) {
        let message = |typed| format!("`{typed}` is neither true nor false, so `{key}` has no effect");
        let fix = "write `true` or `false`, without quotes";
        diagnostics.extend(file.string(key).map(|typed| warn(file, key, "ignored-key", &message(typed), fix)));
    }
    if file.fields.contains_key("tools") {
        diagnostics.push(warn(
            file,
            "tools",
            "ignored-key",
            "hosts ignore `tools` on a skill or command",
            "did you mean `allowed-tools`?",
        ));
    }
}

pub(super) fn agent(file: &Markdown<'_>, fence: &ToolPolicy, diagnostics: &mut Vec<Diagnostic>) {
    if file.string("description").is_none() {
        let fix = "add a `description`; every Markdown file among the agents is an agent";
        diagnostics.push(warn(
            file,
            "name",
            "description",
            "the model cannot tell when to use an agent that has no description",
            fix,
        ));
    }
    let ignored = [
        ("permissionMode", "remove it"),
        ("hooks", "move the hooks to `hooks/hooks.json`"),
        ("allowed-tools", "did you mean `tools`?"),
    ];
    for (key, fix) in ignored.into_iter().filter(|(key, _)| file.fields.contains_key(*key)) {
        diagnostics.push(warn(
            file,
            key,
            "ignored-key",
            &format!("Claude Code ignores `{key}` in a plugin's agent"),
            fix,
        ));
    }
    let lists = [("tools", fence.allow.as_deref().unwrap_or(&[])), ("disallowedTools", &fence.deny)];
    for (key, rule) in lists.into_iter().flat_map(|(key, rules)| rules.iter().map(move |rule| (key, rule))) {
        let tool = rule.tool.as_str();
        if let Some(meant) = closest(tool, COMMON_TOOLS).filter(|meant| *meant != tool) {
            diagnostics.push(warn(
                file,
                key,
                "tool-list",
                &format!("there is no tool `{tool}`"),
                &format!("did you mean `{meant}`?"),
            ));
        } else if rule.scope.is_some() && !AGENT_TOOLS.contains(&tool) {
            let message = format!("Claude Code reads `{rule}` on an agent as all of `{tool}`");
            diagnostics.push(warn(
                file,
                key,
                "tool-list",
                &message,
                "limit commands with a hook or with the user's permission rules",
            ));
        }
    }
}

/// Files that look like components and that Claude Code passes over.
pub(super) fn unloaded_files(
    source: &PluginSource<'_>,
    files: &Tree,
    components: &BTreeSet<&RelPath>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let picks_its_skills = !source.declared("skills").is_empty();
    for path in files.keys().filter(|path| !components.contains(path)) {
        if path.name() == ".env" || path.name() == ".env.local" {
            let warning = Diagnostic::warning(
                "secret",
                "this file usually holds secrets, and would be published with the plugin",
            );
            diagnostics
                .push(warning.file(shown(&source.origin, path.as_str())).fix("list it in .gitignore, or `exclude` it"));
        }
        let in_a_skill = || path.folders().any(|folder| components.contains(&RelPath::of(folder).join("SKILL.md")));
        let fix = if path.is_within("skills")
            && path.name().eq_ignore_ascii_case("SKILL.md")
            && !picks_its_skills
            && !in_a_skill()
        {
            "a skill is `skills/NAME/SKILL.md`: in capitals, and one folder deep"
        } else if ["skills", "agents", "commands", "hooks"]
            .iter()
            .any(|folder| path.is_within(&format!(".claude-plugin/{folder}")))
        {
            "move the folder out of `.claude-plugin`, to the plugin's root"
        } else if path.as_str() == "mcp.json"
            && !files.contains_key(".mcp.json")
            && source.declared("mcpServers").is_empty()
        {
            "name it `.mcp.json`"
        } else if path.as_str() == "hooks.json" && source.declared("hooks").is_empty() {
            "move it to `hooks/hooks.json`"
        } else {
            continue;
        };
        diagnostics.push(
            Diagnostic::warning("not-loaded", "Claude Code does not load this file")
                .file(shown(&source.origin, path.as_str()))
                .fix(fix),
        );
    }
}

/// Says where the hosts cut a description, if this one is too long for the strictest of them.
fn cut_description(description: &str) -> Option<String> {
    let mut limits: Vec<_> =
        Host::all().filter_map(|host| Some((host.facts().plugins.description_limit?, host.title()))).collect();
    limits.sort_unstable();
    let ((lowest, strictest), others) = limits.split_first()?;
    if description.chars().count() <= *lowest {
        return None;
    }
    let mut message = format!("{strictest} cuts a description near {} characters", grouped(*lowest));
    for (limit, title) in others {
        message += &format!(", {title} near {}", grouped(*limit));
    }
    Some(message)
}
