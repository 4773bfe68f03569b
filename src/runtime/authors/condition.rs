//! Evaluates a handler's `if`: a list of Claude Code's rules, such as `Bash(git *)` or `Edit(src/**)`.

use super::view::ToolView;
use crate::base::wildcard::wildcard;
use crate::protocol::tools::ToolRule;
use crate::runtime::call::Call;

/// Whether any rule of `condition` covers the tool call in `view`.
pub(super) fn is_met(call: &Call<'_>, view: &ToolView, condition: &str) -> bool {
    let rules = ToolRule::parse_list(condition);
    rules.iter().any(|rule| covers_tool(rule, &view.name) && covers_arguments(rule, call, view))
}

fn covers_tool(rule: &ToolRule, tool: &str) -> bool {
    let is_write_under_edit = rule.tool == "Edit" && tool == "Write";
    let is_tool_of_server = tool.starts_with(&format!("{}__", rule.tool));
    rule.tool == tool || is_write_under_edit || is_tool_of_server
}

/// Compares the part in the rule's brackets with the call's command, file, address or subagent. A call in
/// which none of these can be read counts as covered, so that the hook runs and decides for itself.
fn covers_arguments(rule: &ToolRule, call: &Call<'_>, view: &ToolView) -> bool {
    let patterns = rule.patterns();
    if let Some(Ok(script)) = call.script() {
        script.commands.iter().any(|command| matches_any(&patterns, &command.words.join(" ")))
    } else if let Some(path) = view.input["file_path"].as_str() {
        patterns.iter().any(|pattern| matches_path(call, pattern, path))
    } else if let Some(url) = view.input["url"].as_str() {
        rule.scope.is_none() || matches_any(&patterns, &format!("domain:{}", domain_of(url)))
    } else if let Some(agent) = view.input["subagent_type"].as_str() {
        matches_any(&patterns, agent)
    } else {
        true
    }
}

fn matches_any(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| wildcard(pattern, text))
}

/// Whether an absolute path matches `pattern`, read as in `.gitignore` or as an absolute path itself.
fn matches_path(call: &Call<'_>, pattern: &str, path: &str) -> bool {
    // A pattern with a slash, such as `src/*.rs`, starts at the project's folder. `*.rs` matches at any depth.
    let start = if pattern.contains('/') { call.project.to_string_lossy() } else { "*".into() };
    let relative_pattern = pattern.trim_start_matches("./").trim_start_matches('/').replace("**/", "*");
    wildcard(&format!("{start}/{relative_pattern}"), path)
        || wildcard(pattern.trim_start_matches('/'), path.trim_start_matches('/'))
}

/// What stands after the second slash of an address, as in `https://DOMAIN/path`.
fn domain_of(url: &str) -> &str {
    url.split('/').nth(2).unwrap_or("")
}
