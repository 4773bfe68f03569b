//! Tells what a written path leads from, by the variable that stands before it.

use std::sync::LazyLock;

use regex_lite::Regex;

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The variable or the command substitution that a text ends in.
static LAST_VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:\{([^{}]*)\}+|%(\w+)%|(\)))["']?$"#));
static PLUGIN_FOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)plugin_?(root|dir)|extension_?path"));
pub(super) static USERS_FOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)project|workspace|cwd|pwd|home|tmp|temp_|data"));
/// A line that sets a variable from the script's own place.
static OWN_FOLDER_ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(\w+) *=.*(\$\{?0|BASH_SOURCE|__file__|__dirname|import\.meta|(?i:plugin_?root|script_?dir))")
});

/// The names of a script's variables that hold a folder of the plugin, whatever they are called.
pub(super) fn own_variables(script: &str) -> Vec<&str> {
    let assignments = script.lines().filter(|line| line.contains('=') && line.len() <= super::MAX_LINE_BYTES);
    assignments.filter_map(|line| Some(OWN_FOLDER_ASSIGNMENT.captures(line)?.get(1)?.as_str())).collect()
}

/// What a written path leads from.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    PluginRoot,
    /// A variable that seems to hold the script's own folder, or one above it.
    Variable,
    /// Nothing stands before the path.
    Bare,
    /// A folder of the user's.
    Elsewhere,
}

impl Start {
    fn of_variable(name: &str, own_variables: &[&str]) -> Self {
        if PLUGIN_FOLDER.is_match(name) {
            Self::PluginRoot
        } else if USERS_FOLDER.is_match(name) && !own_variables.contains(&name) {
            Self::Elsewhere
        } else {
            Self::Variable
        }
    }

    /// Tells what `word` leads from, given the text before it, and returns the path that follows.
    pub(super) fn split<'a>(lead: &str, word: &'a str, own_variables: &[&str]) -> (Self, &'a str) {
        if lead.ends_with('$') {
            let (name, path) = word.split_once('/').unwrap_or((word, ""));
            return (Self::of_variable(name, own_variables), path);
        }
        let Some(path) = word.strip_prefix('/') else { return (Self::Bare, word.trim_start_matches('@')) };
        let name = LAST_VARIABLE.captures(lead).and_then(|found| found.iter().skip(1).flatten().next());
        // A quote may close between a variable and its path, as in `"$DIR"/lib`.
        let unbraced = || lead.strip_suffix('"')?.rsplit_once('$').map(|(_, name)| name);
        (
            name.map(|name| name.as_str())
                .or_else(unbraced)
                .map_or(Self::Elsewhere, |name| Self::of_variable(name, own_variables)),
            path,
        )
    }
}
