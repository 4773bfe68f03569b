//! Parses a file of guard rules and exceptions, and refuses what could never work as its author meant.

use serde::Deserialize;

use super::exception::Exception;
use crate::analysis::command_rules::CommandRule;
use crate::protocol::{TomlFormat, parse_toml};

/// All that a user's or a project's file holds.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Content {
    /// The file's format version. It is parsed only so that an unknown version is an error.
    #[serde(rename = "format")]
    _format: TomlFormat,
    pub(crate) rules: Vec<CommandRule>,
    pub(crate) exceptions: Vec<Exception>,
}

impl Content {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let content: Self = parse_toml(text)?;
        for rule in &content.rules {
            check_rule(rule).map_err(|mistake| format!("the rule `{}` {mistake}", rule.id))?;
        }
        for exception in &content.exceptions {
            check_exception(exception).map_err(|mistake| format!("an exception to `{}` {mistake}", exception.rule))?;
        }
        Ok(content)
    }
}

fn check_rule(rule: &CommandRule) -> Result<(), &'static str> {
    let is_plain_id = rule.id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if rule.id.is_empty() || !is_plain_id {
        return Err("needs an `id` of letters, digits and hyphens");
    }
    if rule.commands.is_empty() {
        return Err("has no `commands`");
    }
    for pattern in &rule.commands {
        let Some(program) = pattern.split_whitespace().next() else { return Err("has an empty pattern") };
        if program.starts_with('-') || program.contains(['/', '=']) {
            return Err("has a pattern that does not start with a program's name, without its folder");
        }
        if pattern.split_whitespace().any(|word| word.starts_with('|') || word.ends_with('|')) {
            return Err("has a space beside a `|`; a pattern is for one command, and `a|b` is a choice of words");
        }
        if pattern.contains(['"', '\'']) {
            return Err("has quotes in a pattern; patterns see words without them, and `?` stands for a space");
        }
    }
    if rule.unless.iter().any(|pattern| pattern.trim().is_empty()) {
        return Err("has an empty pattern under `unless`");
    }
    Ok(())
}

fn check_exception(exception: &Exception) -> Result<(), &'static str> {
    let limits: Vec<_> = exception.path.iter().chain(&exception.command).collect();
    if limits.is_empty() {
        return Err("needs a `path` or a `command`");
    }
    if limits.iter().any(|limit| limit.trim().is_empty()) {
        return Err("has an empty `path` or `command`");
    }
    if exception.path.as_ref().is_some_and(|path| path.starts_with('$')) {
        return Err("has a variable in its `path`, which is not filled in; `~/` stands for the home folder");
    }
    Ok(())
}
