//! The `FND_*` switches: the process environment, over the project's file, over the user's file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::base::dotenv::{as_flag, assignment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// The launcher reads it, before any file is read.
    Environment,
    /// A repository that someone else wrote must not be able to set it.
    User,
    /// Tuning: a project's file may set it too.
    Project,
}

#[derive(Serialize)]
pub(crate) struct Switch {
    pub(crate) name: &'static str,
    pub(crate) default: &'static str,
    pub(crate) scope: Scope,
    pub(crate) effect: &'static str,
}

const fn switch(name: &'static str, default: &'static str, scope: Scope, effect: &'static str) -> Switch {
    Switch { name, default, scope, effect }
}

/// Every switch of the runtime. Any other `FND_*` name can only be a plugin's switch for a piece of prose, which is tuning.
pub(crate) const SWITCHES: &[Switch] = &[
    switch("FND_GIT_GUARD", "1", Scope::User, "Refuse commands that skip or disarm git hooks"),
    switch("FND_ATTRIBUTION_GUARD", "1", Scope::User, "Refuse AI attribution in commit messages"),
    switch("FND_SCRATCH_GUARD", "1", Scope::User, "Keep browser tools' files out of the work tree"),
    switch("FND_AGENT_FENCE", "1", Scope::User, "Enforce agents' tool lists on Codex CLI"),
    switch("FND_DESTRUCTIVE_GUARD", "1", Scope::User, "Refuse, or ask about, commands that destroy work or data"),
    switch("FND_SECRET_GUARD", "1", Scope::User, "Keep live keys out of files"),
    switch("FND_MIGRATION_GUARD", "1", Scope::User, "Warn of migrations that cannot be taken back"),
    switch("FND_PROTECT_CHANGES", "1", Scope::User, "Ask before edits to manifests, migrations, CI and auth logic"),
    switch("FND_RULES", "1", Scope::User, "Give the notes of a project's rules"),
    switch("FND_CHECKPOINT", "1", Scope::User, "Save the work tree before changes"),
    switch("FND_LOOP_DETECTOR", "1", Scope::User, "Tell an agent that repeats a failure to stop"),
    switch("FND_QUALITY_GATE", "1", Scope::User, "Ask for a check of changed code at a stop"),
    switch("FND_SCORECARD", "1", Scope::User, "Count each session's blocks, gates and edits"),
    switch("FND_MEMORY", "1", Scope::User, "Send a project's `.handoff` memory, and keep it current"),
    switch("FND_SKILL_INDEX", "1", Scope::User, "List the skills, and note changes to them"),
    switch("FND_CONVENTIONS", "1", Scope::User, "Send the session prose that travels by hook"),
    switch("FND_SESSION_TITLE", "1", Scope::User, "Name a Claude Code session after its ticket"),
    switch("FND_MCP_SLIM", "1", Scope::User, "Shorten large MCP results"),
    switch("FND_MCP_SLIM_STUB", "1", Scope::User, "Replace a result that stays too large by a stub"),
    switch("FND_MCP_SLIM_STUB_BYTES", "32768", Scope::User, "What is too large; 2048 at least"),
    switch("FND_MCP_SLIM_BUDGET_MS", "5000", Scope::User, "Leave a result as it is after this long; 0 is never"),
    switch("FND_MCP_SLIM_DIR", "", Scope::User, "The folder for originals, in place of the private one"),
    switch("FND_MCP_SLIM_TTL", "24", Scope::User, "Hours for which an original is kept; 0 is for ever"),
    switch("FND_MCP_SLIM_DEBUG", "0", Scope::Project, "Log savings, for `doctor --report`; 2 logs small results too"),
    switch("FND_SPILL_ACCESS", "1", Scope::User, "Also log which originals are read"),
    switch("FND_READER_COMPRESSION", "1", Scope::User, "Show the saving that an agent reports"),
    switch("FND_PROMPT_JSON", "1", Scope::User, "Move large JSON from a prompt to a file"),
    switch("FND_CTX_MONITOR", "1", Scope::Project, "Warn as the context window fills"),
    switch("FND_CTX_WARN", "40", Scope::Project, "The percentage at which that starts"),
    switch("FND_CTX_WINDOW", "auto", Scope::Project, "The window's size in tokens"),
    switch("FND_BASH_BUDGET", "1", Scope::Project, "Warn once when shell output has taken many tokens"),
    switch("FND_BASH_BUDGET_THRESHOLD", "50000", Scope::Project, "How many"),
    switch(
        "FND_PROFILE",
        "auto",
        Scope::Project,
        "The project's profile: `auto`, `none`, a profile's name, or `strict`",
    ),
    switch("FND_BAND_COST", "0", Scope::User, "Show the session's cost in the status band"),
    switch("FND_EVENT_LOG", "1", Scope::User, "Keep the lines of the event log pane"),
    switch("FND_SLIM_TOAST", "1", Scope::User, "Show each saving as a toast"),
    switch("FND_SLIM_TOAST_MS", "5000", Scope::User, "For how long; 1000 at least"),
    switch("FND_LEAN", "1", Scope::Project, "Send the `fnd` plugin's lean-code prose"),
    switch("FND_STE", "1", Scope::Project, "Send the `fnd` plugin's writing-style prose"),
    switch("FND_FIGMA_SOURCE", "auto", Scope::User, "Where the `fnd` plugin reads designs: `auto`, `mcp` or `rest`"),
    switch(
        "FND_CPT_THROTTLE_WAITS",
        "20 60",
        Scope::Project,
        "Seconds before each new try of a throttled theme command",
    ),
    switch("FND_CPT_OVERLAY_VERIFY", "1", Scope::User, "Read a new preview theme's settings back"),
    switch("FND_CPT_OVERLAY_VERIFY_WAIT", "2", Scope::Project, "Seconds before reading them once more"),
    switch("FND_THEME_JSON_VERIFY", "1", Scope::User, "Read back what `theme-json set` wrote"),
    switch("FND_THEME_JSON_VERIFY_WAIT", "2", Scope::Project, "Seconds before reading it once more"),
    switch("FND_TOOLS_TIMEOUT", "300", Scope::User, "Seconds that one request of `fnd-tools` may take"),
    switch("FND_HOST_TRACE", "0", Scope::User, "Log each hook's decision, without any content"),
    switch("FND_HOOK_BIN", "", Scope::Environment, "The `fnd-hook` program that launchers run"),
    switch("FND_TOOLS_BIN", "", Scope::Environment, "The same for `fnd-tools`"),
];

pub(crate) fn scope(name: &str) -> Scope {
    SWITCHES.iter().find(|switch| switch.name == name).map_or(Scope::Project, |switch| switch.scope)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Source {
    Environment,
    Project,
    User,
    Default,
}

/// Files are read only when a switch needs them.
pub(crate) struct Switches {
    start: PathBuf,
    project: OnceCell<EnvFile>,
    user: OnceCell<EnvFile>,
}

impl Switches {
    /// The project's file is looked for from `start` upward.
    pub(crate) fn new(start: &Path) -> Self {
        Self { start: start.to_owned(), project: OnceCell::new(), user: OnceCell::new() }
    }

    pub(crate) fn get(&self, name: &str) -> Option<(String, Source)> {
        let scope = scope(name);
        let from = |file: &EnvFile, source| Some((file.get(name)?.to_owned(), source));
        let set = std::env::var(name)
            .ok()
            .filter(|value| !value.trim().is_empty())
            .map(|value| (value.trim().to_owned(), Source::Environment));
        set.or_else(|| (scope == Scope::Project).then(|| from(self.project(), Source::Project))?)
            .or_else(|| (scope != Scope::Environment).then(|| from(self.user(), Source::User))?)
    }

    pub(crate) fn is_on(&self, name: &str, default: bool) -> bool {
        self.flag(name).unwrap_or(default)
    }

    /// The value of `FND_PROFILE`, if it is set.
    pub(crate) fn profile(&self) -> Option<String> {
        self.get("FND_PROFILE").map(|(name, _source)| name)
    }

    pub(crate) fn flag(&self, name: &str) -> Option<bool> {
        as_flag(&self.get(name)?.0)
    }

    /// A value that is no whole number leaves the default, and a default that is none is 0.
    pub(crate) fn number(&self, name: &str) -> u64 {
        let default = || SWITCHES.iter().find(|switch| switch.name == name)?.default.parse().ok();
        self.get(name).and_then(|(value, _)| value.parse().ok()).or_else(default).unwrap_or(0)
    }

    pub(crate) fn user(&self) -> &EnvFile {
        self.user.get_or_init(|| {
            let config =
                crate::base::folders::xdg_folder("XDG_CONFIG_HOME", ".config").unwrap_or_else(|| "/nonexistent".into());
            EnvFile::read(config.join("fnd/env"), &config.join("domaine/env"))
        })
    }

    pub(crate) fn project(&self) -> &EnvFile {
        self.project.get_or_init(|| {
            let [own, older] = [".claude/fnd.env", ".claude/domaine.env"];
            let is_top = |folder: &&Path| [own, older, ".git"].iter().any(|name| folder.join(name).exists());
            let folder = self.start.ancestors().find(is_top).unwrap_or(&self.start);
            EnvFile::read(folder.join(own), &folder.join(older))
        })
    }

    /// Why a file that exists, or a line of it, has no effect.
    pub(crate) fn problems(&self) -> Vec<String> {
        [self.project(), self.user()]
            .iter()
            .filter_map(|file| file.problem.clone().or_else(|| file.mistyped()))
            .collect()
    }
}

/// A file of `NAME=value` lines.
pub(crate) struct EnvFile {
    /// Where changes are written.
    pub(crate) path: PathBuf,
    /// Where the text came from: `path`, or the older location where only that exists.
    pub(crate) read_from: PathBuf,
    pub(crate) text: String,
    pub(crate) problem: Option<String>,
}

impl EnvFile {
    fn read(path: PathBuf, older: &Path) -> Self {
        // Only a regular file: reading a pipe would hang the hook, and a hung guard lets the command run.
        let found = [&path, older].into_iter().find(|path| path.is_file());
        let read = found.map_or(Ok(String::new()), std::fs::read_to_string);
        let read_from = found.unwrap_or(&path).to_owned();
        let problem = read.as_ref().err().map(|error| format!("fnd-hook ignores {}: {error}", read_from.display()));
        Self { path, read_from, text: read.unwrap_or_default(), problem }
    }

    fn mistyped(&self) -> Option<String> {
        let is_meant = |line: &str| {
            let mut words = line
                .split(|c: char| c.is_whitespace() || c == '\u{feff}')
                .filter(|word| !["", "export", "set"].contains(word));
            words.next().is_some_and(|name| name.to_uppercase().replace('-', "_").starts_with("FND_"))
        };
        let is_read = |line| entry(line).is_some_and(|(name, _)| crate::protocol::policy::is_switch_name(name));
        let at = self.text.lines().position(|line| is_meant(line) && !is_read(line))?;
        Some(format!("fnd-hook ignores line {} of {}: write it as `FND_NAME=value`", at + 1, self.read_from.display()))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.lines().filter_map(entry)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.entries().filter(|(key, _)| *key == name).last().map(|(_, value)| value).filter(|value| !value.is_empty())
    }
}

/// A line that sets a switch.
pub(crate) fn entry(line: &str) -> Option<(&str, &str)> {
    assignment(line).filter(|(name, _)| name.starts_with("FND_"))
}
