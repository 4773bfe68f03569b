//! The table of the built-in `FND_*` switches, with the places in which each may be set.

use serde::Serialize;

/// A built-in switch.
pub(crate) struct Switch {
    pub(crate) name: &'static str,
    pub(crate) default: &'static str,
    pub(crate) scope: Scope,
    /// What it does, as `fnd-hook env list` says it.
    pub(crate) effect: &'static str,
}

impl Switch {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        SWITCHES.iter().find(|switch| switch.name == name)
    }
}

/// Where a switch may be set. Each scope includes the places of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Scope {
    /// Only in the environment, since it is read by a plugin's launcher script, which reads no file of switches.
    Environment,
    /// Also in the user's file. A repository that someone else wrote must not be able to set it.
    User,
    /// Also in a project's file, since it only tunes a hook.
    Project,
}

/// Where the switch `name` may be set. A name that is not in `SWITCHES` can only be a switch by which a plugin turns a
/// piece of its prose off. A project may set such a switch.
pub(crate) fn scope_of(name: &str) -> Scope {
    Switch::named(name).map_or(Scope::Project, |switch| switch.scope)
}

/// Every switch of the runtime.
pub(crate) const SWITCHES: &[Switch] = &[
    switch("FND_GIT_GUARD", "1", Scope::User, "Refuse commands that skip or disarm git hooks"),
    switch("FND_ATTRIBUTION_GUARD", "1", Scope::User, "Refuse AI attribution in commit messages"),
    switch("FND_SCRATCH_GUARD", "1", Scope::User, "Keep browser tools' files out of the work tree"),
    switch("FND_AGENT_FENCE", "1", Scope::User, "Enforce agents' tool lists where the host does not"),
    switch("FND_MCP_FENCE", "1", Scope::User, "Let an agent call only the MCP tools that are listed for it"),
    switch("FND_DESTRUCTIVE_GUARD", "1", Scope::User, "Refuse, or ask about, commands that destroy work or data"),
    switch("FND_SECRET_GUARD", "1", Scope::User, "Keep live keys out of files"),
    switch("FND_SECRET_READ_GUARD", "1", Scope::User, "Ask before `.env` files, keys and credentials are read"),
    switch("FND_MIGRATION_GUARD", "1", Scope::User, "Warn of migrations that cannot be taken back"),
    switch("FND_PROTECT_CHANGES", "1", Scope::User, "Ask before edits to manifests, migrations, CI and auth logic"),
    switch("FND_RULES", "1", Scope::User, "Give the notes of a project's rules"),
    switch("FND_CHECKPOINT", "1", Scope::User, "Save the work tree before changes"),
    switch("FND_LOOP_DETECTOR", "1", Scope::User, "Tell an agent that repeats a failure to stop"),
    switch("FND_QUALITY_GATE", "1", Scope::User, "Ask for a check of changed code at a stop"),
    switch("FND_SCORECARD", "1", Scope::User, "Count each session's blocks, gates and edits"),
    switch("FND_MEMORY", "1", Scope::User, "Send a project's `.handoff` memory, and keep it current"),
    switch("FND_SKILL_INDEX", "1", Scope::User, "List the skills, and note changes to them"),
    switch("FND_JOURNAL", "1", Scope::User, "Keep a private journal of each session, and the ledger of errors"),
    switch("FND_RESUME", "1", Scope::User, "Say where the last session stopped, and ask for a handoff note"),
    switch("FND_NOTES", "1", Scope::User, "Send lessons, decisions, warnings, overrides and workflows when they apply"),
    switch("FND_FINDINGS", "1", Scope::User, "At a stop, look for new keys and forbidden patterns in changed files"),
    switch("FND_CODE_MAP", "1", Scope::User, "Name the files that use a file, before it is edited"),
    switch("FND_PRESENCE", "1", Scope::User, "Say who else is in a file, and deliver messages"),
    switch("FND_TEAM_SKILLS", "1", Scope::User, "List the team's own skills"),
    switch("FND_TEAM_SKILLS_REF", "", Scope::User, "A git ref whose `.fnd/skills` are listed too"),
    switch("FND_TEAM_SKILLS_COMMAND", "", Scope::User, "A shell command that prints more skills, as JSON"),
    switch("FND_PACKAGE_CHECK", "0", Scope::User, "Ask the registry about a new package before it is installed"),
    switch("FND_WORK_ITEM", "0", Scope::User, "Halt when the session's ticket is closed or changed"),
    switch("FND_WORK_ITEM_SECONDS", "60", Scope::User, "The least time between two looks at the ticket"),
    switch("FND_BUDGET", "0", Scope::User, "The tokens in a day past which a session starts with a warning; 0 is none"),
    switch("FND_CONVENTIONS", "1", Scope::User, "Send the session prose that travels by hook"),
    switch("FND_SESSION_TITLE", "1", Scope::User, "Name a Claude Code session after its ticket"),
    switch("FND_MCP_SLIM", "1", Scope::User, "Shorten large MCP results"),
    switch("FND_MCP_SLIM_STUB", "1", Scope::User, "Replace a result that stays too large by a stub"),
    switch("FND_MCP_SLIM_STUB_BYTES", "32768", Scope::User, "What is too large; 2048 at least"),
    switch("FND_MCP_SLIM_BUDGET_MS", "5000", Scope::User, "Leave a result as it is after this long; 0 is never"),
    switch("FND_MCP_SLIM_DIR", "", Scope::User, "The folder for originals, in place of the private one"),
    switch("FND_MCP_SLIM_TTL", "24", Scope::User, "Hours for which an original is kept; 0 is for ever"),
    switch("FND_MCP_SLIM_DEBUG", "0", Scope::Project, "Log savings, for `doctor --report`; 2 logs small results too"),
    switch("FND_NOGAIN_MEMO", "1", Scope::Project, "Have `slim` print a file that it cannot shorten only once"),
    switch("FND_SHELL_SLIM", "1", Scope::User, "Shorten the long output of tests, builds, installs and listings"),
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
    switch("FND_GQL_PROBE_CACHE", "21600", Scope::Project, "Seconds to remember that the Shopify CLI has no sign-in"),
    switch("FND_TOOLS_TIMEOUT", "300", Scope::User, "Seconds that one request of `fnd-tools` may take"),
    switch("FND_HOST_TRACE", "0", Scope::User, "Log each hook's decision, without any content"),
    switch("FND_HOOK_BIN", "", Scope::Environment, "The `fnd-hook` program that launchers run"),
    switch("FND_TOOLS_BIN", "", Scope::Environment, "The same for `fnd-tools`"),
];

const fn switch(name: &'static str, default: &'static str, scope: Scope, effect: &'static str) -> Switch {
    Switch { name, default, scope, effect }
}
