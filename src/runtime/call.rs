//! One event, with all that a hook may ask about it.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::surroundings::ThisMachine;
use crate::analysis::shell::{self, Script, TooComplex};
use crate::base::paths::{self, normalise};
use crate::project::checkout;
use crate::project::settings::{Profile, Settings};
use crate::protocol::Host;
use crate::protocol::event::{Action, Event, FileEdit};
use crate::protocol::policy::{Builtin, Policy};
use crate::protocol::reply::Reply;
use crate::state::session::{self, Session};
use crate::state::switches::Switches;

pub(super) struct Call<'a> {
    pub(super) host: Host,
    /// Whether this is the Claude Code copy of the plugin, run by another host that has imported it.
    pub(super) imported: bool,
    /// Which of the session-start handlers this is.
    pub(super) part: usize,
    pub(super) event: &'a Event,
    pub(super) policy: &'a Policy,
    pub(super) root: &'a Path,
    pub(super) project: &'a Path,
    pub(super) switches: &'a Switches,
    /// What each hook so far has decided.
    pub(super) decisions: RefCell<Vec<(Builtin, &'static str)>>,
    cache: Cache,
}

/// What is worked out once, if any hook asks.
#[derive(Default)]
struct Cache {
    script: OnceCell<Result<Script, TooComplex>>,
    settings: OnceCell<Settings>,
    changes: OnceCell<Vec<Change>>,
}

/// Text that a tool call puts in a file.
pub(super) struct Change {
    pub(super) path: PathBuf,
    /// What it replaces, where the call says.
    pub(super) old: String,
    pub(super) new: String,
}

impl<'a> Call<'a> {
    pub(super) fn new(
        host: Host,
        event: &'a Event,
        policy: &'a Policy,
        root: &'a Path,
        project: &'a Path,
        switches: &'a Switches,
    ) -> Self {
        Self {
            host,
            imported: false,
            part: 0,
            event,
            policy,
            root,
            project,
            switches,
            decisions: RefCell::default(),
            cache: Cache::default(),
        }
    }

    pub(super) fn is_on(&self, hook: Builtin) -> bool {
        let is_on = |default: &bool| {
            self.switches.flag(&hook.switch()).unwrap_or_else(|| *default || hook.is_rail() && self.is_strict())
        };
        self.policy.hooks.get(&hook).is_some_and(is_on)
    }

    pub(super) fn action(&self) -> Option<&Action> {
        self.event.tool.as_ref().map(|tool| &tool.action)
    }

    /// The shell command's analysis, made once for all hooks.
    pub(super) fn script(&self) -> Option<Result<&Script, TooComplex>> {
        let Action::Shell { command } = self.action()? else { return None };
        Some(
            self.cache
                .script
                .get_or_init(|| shell::analyse(command, &self.event.cwd, &ThisMachine))
                .as_ref()
                .map_err(|cause| *cause),
        )
    }

    /// The files that an edit changes, or that a shell command's redirects write.
    pub(super) fn changes(&self) -> &[Change] {
        self.cache.changes.get_or_init(|| match (self.action(), self.script()) {
            (Some(Action::Edit(edits)), _) => {
                // Claude Code's `cwd` follows the model's `cd`, and its file tools do not.
                let base = if self.host.is_native() { self.project } else { &self.event.cwd };
                let change = |edit: &FileEdit| Change {
                    path: normalise(base, &edit.path),
                    old: edit.old.clone().unwrap_or_default(),
                    new: edit.new.clone(),
                };
                edits.iter().map(change).collect()
            }
            (_, Some(Ok(script))) => {
                let writes =
                    script.commands.iter().flat_map(|command| command.writes.iter().map(move |write| (command, write)));
                writes
                    .map(|(command, write)| Change {
                        path: normalise(&command.cwd, &write.path),
                        old: String::new(),
                        new: command.output.clone(),
                    })
                    .collect()
            }
            _ => Vec::new(),
        })
    }

    /// A path from the top of the checkout. `None` if it really is elsewhere.
    pub(super) fn in_project(&self, path: &Path) -> Option<String> {
        paths::inside(checkout::top(self.project), path)?.to_str().map(str::to_owned)
    }

    pub(super) fn settings(&self) -> &Settings {
        self.cache.settings.get_or_init(|| Settings::read(self.project))
    }

    /// A project can ask for `strict`, and cannot take it back from a user who has.
    pub(super) fn is_strict(&self) -> bool {
        self.switches.get("FND_PROFILE").is_some_and(|(name, _)| name == "strict")
            || self.switches.user().get("FND_PROFILE") == Some("strict")
            || self.settings().profile == Profile::Strict
    }

    /// Whether an earlier hook has seen to it that the call will not be made.
    pub(super) fn is_refused(&self) -> bool {
        self.decisions
            .borrow()
            .iter()
            .any(|(_, decision)| *decision == "deny" || *decision == "ask" && !self.host.facts().hooks.can_ask)
    }

    /// What to remember a note by. A subagent has a context of its own, and `round` starts afresh.
    pub(super) fn told(&self, hook: Builtin, round: u64, note: &str) -> String {
        format!("{} {} {round} {note}", hook.id(), self.event.agent_id)
    }

    /// Those of the `notes` that the model has not had yet, from this plugin or another.
    pub(super) fn say_once(&self, hook: Builtin, mut notes: Vec<String>) -> Result<Reply> {
        // A host may not deliver a note beside a refusal, and it would then be used up.
        notes.retain(|_| !self.is_refused());
        if !notes.is_empty() {
            self.session(|session| notes.retain(|note| session.once(&self.told(hook, 0, note))))?;
        }
        Ok(Reply { context: notes, ..Reply::default() })
    }

    pub(super) fn session<T>(&self, change: impl FnOnce(&mut Session) -> T) -> Result<T> {
        session::update(&self.event.session, change)
    }

    /// `None` unless this plugin is the one, of all that have `hook`, to act.
    pub(super) fn session_if_leading<T>(
        &self,
        hook: Builtin,
        change: impl FnOnce(&mut Session) -> T,
    ) -> Result<Option<T>> {
        let plugin = format!("{}{}", self.policy.plugin, if self.imported { " imported" } else { "" });
        self.session(|session| session.lease(hook.id(), &plugin).then(|| change(session)))
    }

    /// Without any state, each plugin does.
    pub(super) fn leads(&self, hook: Builtin) -> bool {
        !matches!(self.session_if_leading(hook, |_| ()), Ok(None))
    }

    /// What `${CLAUDE_PLUGIN_DATA}` stands for.
    pub(super) fn data_folder(&self) -> PathBuf {
        let own = std::env::var_os("CLAUDE_PLUGIN_DATA").filter(|_| self.host.is_native());
        own.map_or_else(|| std::env::home_dir().unwrap_or_default().join(&self.policy.data), PathBuf::from)
    }

    /// A `userConfig` option's value.
    pub(super) fn option(&self, key: &str) -> Option<String> {
        let option = self.policy.options.get(key)?;
        let variable = if self.host.is_native() {
            format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase())
        } else {
            option.variable.clone()
        };
        std::env::var(variable).ok().or_else(|| option.default.clone())
    }

    /// Fills in Claude Code's placeholders.
    pub(super) fn fill(&self, text: &str) -> String {
        let mut parts = text.split("${");
        let first = parts.next().unwrap_or("").to_owned();
        parts.fold(first, |filled, part| {
            let value = part.split_once('}').and_then(|(name, rest)| {
                let value = match name {
                    "CLAUDE_PLUGIN_ROOT" => self.root.display().to_string(),
                    "CLAUDE_PROJECT_DIR" => self.project.display().to_string(),
                    "CLAUDE_PLUGIN_DATA" => self.data_folder().display().to_string(),
                    _ => self.option(name.strip_prefix("user_config.")?)?,
                };
                Some(value + rest)
            });
            filled + &value.unwrap_or_else(|| format!("${{{part}"))
        })
    }
}
