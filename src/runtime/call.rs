//! One event, with all that a hook may ask about it: what the tool call does, what is switched on, what the session
//! remembers, and what the plugin's placeholders stand for.

use std::cell::{Cell, OnceCell, RefCell};
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::surroundings::ThisMachine;
use super::touched_files::{TouchedFile, touched_by};
use crate::analysis::shell::{self, ChangeKind, Script, TooComplex};
use crate::base::paths::{self, normalise, normalise_with_home};
use crate::base::system;
use crate::base::wildcard::{matches_in_any_case, matches_like_gitignore};
use crate::project::checkout;
use crate::project::git::ChangedFile;
use crate::project::settings::{Settings, SettingsFile, Strictness};
use crate::protocol::Host;
use crate::protocol::event::{Action, Dialect, Event, FileEdit};
use crate::protocol::policy::{Builtin, Policy};
use crate::protocol::reply::{HookDecision, Reply};
use crate::state::journal::{Journal, Summary};
use crate::state::repository::Repository;
use crate::state::session::{self, Session};
use crate::state::switches::Switches;

/// The `part` of a made-up event by which `fnd-gen doctor` tries the wiring. No real handler has this number.
pub(super) const PROBE_PART: usize = usize::MAX;

/// What every hook is given.
pub(super) struct Call<'a> {
    pub(super) host: Host,
    /// Whether this copy of the plugin was built for another host, and this host has imported it.
    pub(super) imported: bool,
    /// Where a host caps the context from one hook, it is made to start this program several times at a session's
    /// start. Each run is a handler that sends one part of the context. This is the run's number, from 0.
    pub(super) part: usize,
    pub(super) event: &'a Event,
    /// The plugin's settings for its hooks, which the build wrote into the plugin.
    pub(super) policy: &'a Policy,
    /// The plugin's folder.
    pub(super) plugin_root: &'a Path,
    /// The folder of the user's project.
    pub(super) project: &'a Path,
    /// The `FND_*` settings, from the environment and from the user's and the project's files.
    pub(super) switches: &'a Switches,
    /// What the shell analysis may ask about, and the guards' own files.
    pub(super) machine: ThisMachine<'a>,
    /// What each hook so far has decided.
    pub(super) decisions: RefCell<Vec<(Builtin, HookDecision)>>,
    /// The reason of each hook so far that has refused or asked.
    pub(super) reasons: RefCell<Vec<(Builtin, String)>>,
    /// The files that the session has changed, once a hook has asked git at a stop.
    pub(super) new_work: OnceCell<Vec<ChangedFile>>,
    /// How long the tool's result is for the model, if a hook has shortened it.
    pub(super) shortened_characters: Cell<Option<usize>>,
    cache: Cache,
}

/// What is worked out once, if any hook asks.
#[derive(Default)]
struct Cache {
    script: OnceCell<Result<Script, TooComplex>>,
    settings_file: OnceCell<SettingsFile>,
    settings: OnceCell<Settings>,
    repository: OnceCell<Option<Repository>>,
    summary: OnceCell<Summary>,
    changes: OnceCell<Vec<WrittenText>>,
    paths_to_change: OnceCell<Vec<String>>,
    touched_files: OnceCell<Vec<TouchedFile>>,
}

/// Text that a tool call puts in a file.
pub(super) struct WrittenText {
    pub(super) path: PathBuf,
    /// The text that `new` replaces. It is empty if the call does not give that text, as when it writes a whole file.
    pub(super) old: String,
    pub(super) new: String,
    /// The index in the script of the command that writes the text. An edit tool's text has none.
    pub(super) command: Option<usize>,
}

impl<'a> Call<'a> {
    /// Makes the call for an event's first handler, in the host's own copy of the plugin.
    pub(super) fn new(
        host: Host,
        event: &'a Event,
        policy: &'a Policy,
        plugin_root: &'a Path,
        project: &'a Path,
        switches: &'a Switches,
    ) -> Self {
        Self {
            host,
            imported: false,
            part: 0,
            event,
            policy,
            plugin_root,
            project,
            switches,
            machine: ThisMachine::new(project),
            decisions: RefCell::default(),
            reasons: RefCell::default(),
            new_work: OnceCell::new(),
            shortened_characters: Cell::default(),
            cache: Cache::default(),
        }
    }
}

/// What the tool call does.
impl Call<'_> {
    /// The tool call's action, if the event is about one.
    pub(super) fn action(&self) -> Option<&Action> {
        self.event.tool.as_ref().map(|tool| &tool.action)
    }

    /// The analysis of the shell command, if the call is one. It is made once for all hooks.
    pub(super) fn script(&self) -> Option<Result<&Script, TooComplex>> {
        let Action::Shell { command } = self.action()? else { return None };
        let analysis = self
            .cache
            .script
            .get_or_init(|| shell::analyse_as(self.dialect(), command, &self.event.cwd, &self.machine));
        Some(analysis.as_ref().map_err(|cause| *cause))
    }

    /// The language of the call's shell command.
    fn dialect(&self) -> Dialect {
        match self.event.tool.as_ref().and_then(|tool| tool.dialect) {
            Some(dialect) => dialect,
            None if system::IS_WINDOWS => self.host.facts().windows.tool_shell,
            None => Dialect::Posix,
        }
    }

    /// The files that an edit changes, or that a shell command's redirects write.
    pub(super) fn changes(&self) -> &[WrittenText] {
        self.cache.changes.get_or_init(|| {
            if let Some(Action::Edit(edits)) = self.action() {
                edits.iter().map(|edit| self.change_by_edit(edit)).collect()
            } else if let Some(Ok(script)) = self.script() {
                changes_by_redirects(script)
            } else {
                Vec::new()
            }
        })
    }

    /// Every file that the call changes, also where the new text is not known.
    pub(super) fn touched_files(&self) -> &[TouchedFile] {
        self.cache.touched_files.get_or_init(|| {
            if let Some(Ok(script)) = self.script() {
                return touched_by(script);
            }
            let paths = self.changes().iter().map(|change| change.path.clone());
            paths.map(|path| TouchedFile { path, kind: ChangeKind::Edited, command: None }).collect()
        })
    }

    /// The absolute path for one that is given to a file tool.
    pub(super) fn path_of_file_tool(&self, path: &str) -> PathBuf {
        // In Claude Code, `cwd` moves with the model's `cd`, but the file tools' paths still start at the project.
        let base = if self.host.is_native() { self.project } else { &self.event.cwd };
        normalise_with_home(base, path)
    }

    fn change_by_edit(&self, edit: &FileEdit) -> WrittenText {
        WrittenText {
            path: self.path_of_file_tool(&edit.path),
            old: edit.old.clone().unwrap_or_default(),
            new: edit.new.clone(),
            command: None,
        }
    }

    /// `path` relative to the checkout's root, such as `src/a.rs`. It is `None` for a path outside the checkout.
    pub(super) fn path_in_checkout(&self, path: &Path) -> Option<String> {
        let relative = paths::relative_within(checkout::root_of(self.project), path)?;
        relative.to_str().map(str::to_owned)
    }

    /// The paths in the checkout of the files that [`Self::changes`] are to.
    pub(super) fn paths_to_change(&self) -> &[String] {
        self.cache.paths_to_change.get_or_init(|| {
            let mut paths: Vec<_> =
                self.changes().iter().filter_map(|change| self.path_in_checkout(&change.path)).collect();
            paths.dedup();
            paths
        })
    }

    /// Whether `path` matches a pattern that exempts files from a guard. Another spelling of an exempt name, such as
    /// `.ENV`, is the same file only on a disk that ignores case.
    pub(super) fn is_exempt(&self, patterns: &[&str], path: &str) -> bool {
        if patterns.iter().any(|pattern| matches_like_gitignore(pattern, path)) {
            return true;
        }
        patterns.iter().any(|pattern| matches_in_any_case(pattern, path))
            && checkout::disk_ignores_case(checkout::root_of(self.project))
    }

    /// Whether an earlier hook has refused the call. On a host that cannot ask the user, a question is a refusal too.
    pub(super) fn is_refused(&self) -> bool {
        self.decisions.borrow().iter().any(|(_, decision)| match decision {
            HookDecision::Deny => true,
            HookDecision::Ask => !self.host.facts().hooks.can_ask,
            _ => false,
        })
    }
}

fn changes_by_redirects(script: &Script) -> Vec<WrittenText> {
    let mut changes = Vec::new();
    for (index, command) in script.commands.iter().enumerate() {
        for write in &command.writes {
            let path = normalise(&command.cwd, &write.path);
            changes.push(WrittenText { path, old: String::new(), new: command.output.clone(), command: Some(index) });
        }
    }
    changes
}

/// What is switched on.
impl Call<'_> {
    /// Whether the plugin has `hook` and the hook is enabled. The hook's switch decides if it is set. Otherwise the
    /// project's settings, the plugin's default and the `strict` profile do.
    pub(super) fn is_on(&self, hook: Builtin) -> bool {
        let Some(&is_on_by_default) = self.policy.hooks.get(&hook) else { return false };
        match self.switches.flag(&hook.switch()) {
            Some(is_switched_on) => is_switched_on,
            None if self.is_disabled_by_project(hook) => false,
            None => {
                is_on_by_default || self.is_enabled_by_project(hook) || (hook.is_on_when_strict() && self.is_strict())
            }
        }
    }

    fn is_disabled_by_project(&self, hook: Builtin) -> bool {
        hook.is_advice() && self.settings_file().mentions("disable") && self.settings().disable.contains(&hook)
    }

    fn is_enabled_by_project(&self, hook: Builtin) -> bool {
        !hook.uses_network() && self.settings_file().mentions("enable") && self.settings().enable.contains(&hook)
    }

    pub(super) fn settings_file(&self) -> &SettingsFile {
        self.cache.settings_file.get_or_init(|| SettingsFile::find(self.project))
    }

    /// The project's settings file, which is read on first use.
    pub(super) fn settings(&self) -> &Settings {
        self.cache.settings.get_or_init(|| self.settings_file().parse())
    }

    /// Whether the `strict` profile applies. A project can turn it on, but cannot undo the user's choice of it.
    pub(super) fn is_strict(&self) -> bool {
        self.switches.get("FND_PROFILE").is_some_and(|(name, _)| name == "strict")
            || self.switches.user().get("FND_PROFILE") == Some("strict")
            || (self.settings_file().mentions("strict") && self.settings().profile == Strictness::Strict)
    }
}

/// What the session remembers.
impl Call<'_> {
    /// Reads or changes the session's state, under its lock.
    pub(super) fn session<T>(&self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        session::update(&self.event.session, change)
    }

    /// Several plugins may have the same `hook`, and only one of them, the leader, is to act. This applies `change` if
    /// this plugin is the leader, and returns `None` if it is not.
    pub(super) fn session_if_leading<T>(
        &self,
        hook: Builtin,
        change: impl FnOnce(&mut Session) -> T,
    ) -> Result<Option<T>> {
        let suffix = if self.imported { " imported" } else { "" };
        let plugin = format!("{}{suffix}", self.policy.plugin);
        self.session(|session| if session.lease(hook.id(), &plugin) { Some(change(session)) } else { None })
    }

    /// Whether this plugin is the leader for `hook`. If the session's state cannot be stored, every plugin leads.
    pub(super) fn leads(&self, hook: Builtin) -> bool {
        match self.session_if_leading(hook, |_| ()) {
            Ok(outcome) => outcome.is_some(),
            Err(_) => true,
        }
    }

    /// Sends those of the `notes` that the model has not had yet, from this plugin or another.
    pub(super) fn say_once(&self, hook: Builtin, mut notes: Vec<String>) -> Result<Reply> {
        // A host may drop a note that comes with a refusal, and the note would still be recorded as sent.
        if notes.is_empty() || self.is_refused() {
            return Ok(Reply::default());
        }
        let only_round = 0;
        self.session(|session| notes.retain(|note| session.is_first_time(&self.note_key(hook, only_round, note))))?;
        Ok(Reply { context: notes, ..Reply::default() })
    }

    /// The key by which the session remembers that a note was sent. Each subagent gets the note too, since it has a
    /// context of its own, so the key holds the agent's id. A caller raises `round` to have a note sent again.
    pub(super) fn note_key(&self, hook: Builtin, round: u64, note: &str) -> String {
        format!("{} {} {round} {note}", hook.id(), self.event.agent_id)
    }
}

/// What the repository remembers.
impl Call<'_> {
    pub(super) fn repository(&self) -> Result<&Repository> {
        let repository = self.cache.repository.get_or_init(|| Repository::around(self.project).ok());
        repository.as_ref().context("there is no home folder")
    }

    /// This session's journal.
    pub(super) fn journal(&self) -> Result<Journal> {
        Ok(Journal::of_session(self.repository()?, &self.event.session))
    }

    /// What this session's journal held when this event came.
    pub(super) fn summary(&self) -> Result<&Summary> {
        let journal = self.journal()?;
        Ok(self.cache.summary.get_or_init(|| journal.summary()))
    }
}

/// What the plugin's placeholders stand for.
impl Call<'_> {
    /// Fills in Claude Code's placeholders. Any other `${...}` stays as it is.
    pub(super) fn fill_placeholders(&self, text: &str) -> String {
        let mut pieces = text.split("${");
        let mut filled = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            if let Some((name, rest)) = piece.split_once('}')
                && let Some(value) = self.placeholder(name)
            {
                filled += &value;
                filled += rest;
            } else {
                filled += "${";
                filled += piece;
            }
        }
        filled
    }

    /// The value of the placeholder `${name}`, if it has one.
    fn placeholder(&self, name: &str) -> Option<String> {
        match name {
            "CLAUDE_PLUGIN_ROOT" => Some(self.plugin_root.display().to_string()),
            "CLAUDE_PROJECT_DIR" => Some(self.project.display().to_string()),
            "CLAUDE_PLUGIN_DATA" => Some(self.data_folder().display().to_string()),
            _ => self.option(name.strip_prefix("user_config.")?),
        }
    }

    /// The folder that `${CLAUDE_PLUGIN_DATA}` stands for.
    pub(super) fn data_folder(&self) -> PathBuf {
        if self.host.is_native()
            && let Some(folder) = env::var_os("CLAUDE_PLUGIN_DATA")
        {
            return PathBuf::from(folder);
        }
        env::home_dir().unwrap_or_default().join(&self.policy.data)
    }

    /// The value of a `userConfig` option, or else its default.
    pub(super) fn option(&self, key: &str) -> Option<String> {
        let option = self.policy.options.get(key)?;
        let variable = if self.host.is_native() { claude_option_variable(key) } else { option.variable.clone() };
        env::var(variable).ok().or_else(|| option.default.clone())
    }
}

/// The environment variable in which Claude Code gives hooks the `userConfig` option `key`.
pub(super) fn claude_option_variable(key: &str) -> String {
    format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase())
}
