//! Translates the text of a skill, a command, an agent or any other Markdown file for a host.
//!
//! Only three things change: exact references to real components, which `renaming` finds, relative paths in a component
//! that moves, and Claude Code's placeholders with their escapes. A placeholder that the host cannot fill in is
//! explained to the model in a note above the text.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::losses;
use super::output::{LossReason, Output, WHOLE_FILE};
use super::prompt_syntax::{
    has_placeholders, inline_shell_commands, takes_all_arguments, takes_positional_arguments, without_escapes,
};
use crate::generator::model::{Agent, Kind, LossKind, Piece, Prompt, pieces};
use crate::generator::tree::{File, RelPath};
use crate::protocol::PLUGIN_ROOT;

const SKILL_DIR: &str = "${CLAUDE_SKILL_DIR}";

const NO_SESSION_ID: LossReason = LossReason {
    kind: LossKind::Placeholder,
    effect: "The host has no value for this placeholder, so it stays as written.",
    remedy: "Give the passage a branch for this host in a `*.md.hbs` file.",
};
const INLINE_SHELL: LossReason = LossReason {
    kind: LossKind::InlineShell,
    effect: "Inline shell commands are not run beforehand. A note asks the model to run them.",
    remedy: "Word the commands as steps.",
};

/// A translated text, and the notes that the model needs in order to read it.
pub(crate) struct TranslatedProse {
    pub(crate) text: String,
    pub(crate) notes: Vec<String>,
    /// Whether the source text has `${CLAUDE_PLUGIN_ROOT}` or, in a skill, `${CLAUDE_SKILL_DIR}`.
    pub(crate) uses_plugin_root: bool,
}

impl TranslatedProse {
    /// The body of the host's file: the notes as a block quote, and then the text.
    pub(crate) fn into_body(self) -> String {
        if self.notes.is_empty() {
            return self.text;
        }
        let notes: String = self.notes.iter().map(|note| format!("> {note}\n")).collect();
        format!("{notes}\n{}", self.text.trim_start_matches('\n'))
    }
}

/// How a translated text names the plugin's folder.
#[derive(Clone, Copy)]
pub(crate) enum PluginRoot<'a> {
    /// By a relative path such as `../..`. The value is the folder of the translated file, where that path starts. The
    /// host tells the model where this folder is.
    RelativeTo(&'a RelPath),
    /// By `${CLAUDE_PLUGIN_ROOT}`, which stays in the text.
    Placeholder,
}

impl Output<'_> {
    /// Gives `text` the host's names, and fills in its placeholders as far as possible. `file` is where it comes from.
    pub(crate) fn translate_prose(
        &mut self,
        text: &str,
        file: &RelPath,
        plugin_root: PluginRoot<'_>,
    ) -> TranslatedProse {
        let text = self.with_host_names(text);
        if !has_placeholders(&text) {
            return TranslatedProse { text: text.into_owned(), notes: Vec::new(), uses_plugin_root: false };
        }
        let filler =
            PlaceholderFiller { out: self, file, plugin_root, uses_plugin_root: false, explanations: BTreeSet::new() };
        filler.fill(&text)
    }

    /// Like [`Self::translate_prose`], for a component whose translation is written to `folder`.
    pub(crate) fn translate_moved_prose(
        &mut self,
        text: &str,
        file: &RelPath,
        folder: &RelPath,
        plugin_root: PluginRoot<'_>,
    ) -> TranslatedProse {
        let text = self.with_links_from(folder, text, file);
        self.translate_prose(&text, file, plugin_root)
    }

    /// The body of a skill or a command that is written to `folder`, for a host that fills in no arguments and runs no
    /// inline shell.
    pub(crate) fn static_prompt_body(
        &mut self,
        prompt: &Prompt,
        folder: &RelPath,
        plugin_root: PluginRoot<'_>,
    ) -> String {
        let text = without_escapes(&prompt.body, &prompt.arguments);
        let mut prose = self.translate_moved_prose(&text, &prompt.path, folder, plugin_root);
        if let Some(note) = arguments_note(prompt) {
            prose.notes.push(note);
        }
        if let Some(hint) = &prompt.argument_hint {
            prose.notes.push(format!("Arguments: {}", hint.replace('\n', " ")));
        }
        if inline_shell_commands(&prompt.body).next().is_some() {
            self.ask_model_to_run_shell(&mut prose, &prompt.path);
        }
        prose.into_body()
    }

    /// The text of a skill or a command that is written to `folder`, for a host that fills in the arguments and runs no
    /// inline shell.
    pub(crate) fn prompt_prose_with_arguments(
        &mut self,
        prompt: &Prompt,
        folder: &RelPath,
        plugin_root: PluginRoot<'_>,
    ) -> TranslatedProse {
        let mut prose = self.translate_moved_prose(&prompt.body, &prompt.path, folder, plugin_root);
        if inline_shell_commands(&prompt.body).next().is_some() {
            self.ask_model_to_run_shell(&mut prose, &prompt.path);
        }
        prose
    }

    /// The body of an agent or of session prose, for a host that leaves `${CLAUDE_PLUGIN_ROOT}` in it as it is.
    pub(crate) fn body_for_install_to_fill(&mut self, prose: TranslatedProse, file: &RelPath) -> String {
        if prose.uses_plugin_root {
            self.lose(&losses::ROOT_FILLED_BY_INSTALL, file, WHOLE_FILE);
        }
        prose.into_body()
    }

    /// Adds a note that asks the model to run the inline shell commands of `file` itself, and records that as a loss.
    pub(crate) fn ask_model_to_run_shell(&mut self, prose: &mut TranslatedProse, file: &RelPath) {
        self.lose(&INLINE_SHELL, file, WHOLE_FILE);
        let note = "Where a step below relies on a command whose backticks are marked with an exclamation mark, run \
            that command first.";
        prose.notes.push(note.to_owned());
    }

    /// An agent's instructions, with a note that asks it to load the skills that Claude Code would load for it. They
    /// are for a file in the folder `agents`.
    pub(crate) fn agent_prose(&mut self, agent: &Agent) -> TranslatedProse {
        let folder = RelPath::of("agents");
        let mut prose = self.translate_moved_prose(&agent.body, &agent.path, &folder, PluginRoot::Placeholder);
        let skills: Vec<_> =
            agent.skills.iter().map(|skill| self.names.resolve(Kind::Skill, &self.plugin.name, skill)).collect();
        if !skills.is_empty() {
            prose.notes.push(format!("Before you start, load these skills: {}.", skills.join(", ")));
        }
        prose
    }

    /// Translates the rendered `*.md.hbs` files that are not components. No host fills in a placeholder in a file that
    /// the model merely reads, so `${CLAUDE_PLUGIN_ROOT}` becomes a relative path.
    pub(crate) fn rewrite_references(&mut self) {
        for path in &self.plugin.references {
            let Some(file) = self.plugin.files.get(path) else { continue };
            let text = String::from_utf8_lossy(&file.bytes);
            let body = self.translate_prose(&text, path, PluginRoot::RelativeTo(&path.parent())).into_body();
            self.files.insert(path.clone(), File { executable: file.executable, ..File::new(body) });
        }
    }
}

/// The note that explains a prompt's placeholders for arguments, if it has any.
fn arguments_note(prompt: &Prompt) -> Option<String> {
    let mut meanings = Vec::new();
    if takes_all_arguments(prompt) {
        meanings.push("`$ARGUMENTS` stands for the text that the user gave with this request".to_owned());
    }
    if takes_positional_arguments(prompt) {
        let meaning = "`$0` stands for the user's first argument, if one was given, `$1` for the second, and so on";
        meanings.push(meaning.to_owned());
    }
    for (index, name) in prompt.arguments.iter().enumerate() {
        meanings.push(format!("`${name}` stands for argument {}", index + 1));
    }
    if meanings.is_empty() { None } else { Some(format!("{}.", meanings.join("; "))) }
}

/// Fills in the placeholders of one text, and gathers the notes and losses on the way.
struct PlaceholderFiller<'a, 'plugin> {
    out: &'a mut Output<'plugin>,
    file: &'a RelPath,
    plugin_root: PluginRoot<'a>,
    uses_plugin_root: bool,
    /// One note for each placeholder that stays as written, however often it occurs.
    explanations: BTreeSet<String>,
}

impl PlaceholderFiller<'_, '_> {
    fn fill(mut self, text: &str) -> TranslatedProse {
        let mut filled = String::new();
        for (piece, spelling) in pieces(text) {
            filled.push_str(&self.replacement(piece, spelling));
        }
        let mut notes = Vec::new();
        if self.uses_plugin_root
            && let PluginRoot::RelativeTo(folder) = self.plugin_root
        {
            notes.push(format!(
                "Paths to the plugin's files, such as `{}/...`, lead from the folder of this file. Make them absolute \
                 before you use them.",
                folder.path_to_root()
            ));
        }
        notes.extend(self.explanations);
        TranslatedProse { text: filled, notes, uses_plugin_root: self.uses_plugin_root }
    }

    /// The translation of one piece, which is a placeholder or the plain text between two. `spelling` is the piece as
    /// the source has it, and is kept if there is nothing to fill in.
    fn replacement<'t>(&mut self, piece: Piece<'_>, spelling: &'t str) -> Cow<'t, str> {
        // In prose, Claude Code 2.1.358 fills in no placeholder that has a default, such as `${CLAUDE_PLUGIN_ROOT:-.}`.
        if spelling.contains(":-") {
            return spelling.into();
        }
        if spelling == SKILL_DIR && self.file.name() == "SKILL.md" {
            self.uses_plugin_root = true;
            return self.skill_folder().into();
        }
        match piece {
            Piece::PluginRoot => {
                self.uses_plugin_root = true;
                if let PluginRoot::RelativeTo(folder) = self.plugin_root {
                    return folder.path_to_root().into();
                }
            }
            Piece::Data => return format!("$HOME/{}", self.out.plugin.data_folder()).into(),
            Piece::Project => self.explain_project_folder(spelling),
            Piece::Option(key) => match self.out.plugin.option_default(key) {
                Some(default) => return default.into(),
                None => self.explain_option(key, spelling),
            },
            Piece::Variable { name: "CLAUDE_SESSION_ID", .. } => self.out.lose(&NO_SESSION_ID, self.file, spelling),
            Piece::Variable { .. } | Piece::Text(_) => {}
        }
        spelling.into()
    }

    /// The path of the skill's folder, starting with the path to the plugin's folder: `../../skills/review`.
    fn skill_folder(&self) -> String {
        match self.plugin_root {
            PluginRoot::RelativeTo(folder) => format!("{}/{folder}", folder.path_to_root()),
            PluginRoot::Placeholder => format!("{PLUGIN_ROOT}/{}", self.file.parent()),
        }
    }

    /// Adds a note on the project's folder, unless the host fills that in as it loads the text.
    fn explain_project_folder(&mut self, spelling: &str) {
        let host_fills_it_in =
            matches!(self.plugin_root, PluginRoot::Placeholder) && self.out.names.fills_placeholders();
        if !host_fills_it_in {
            let note = format!("`{spelling}` stands for the project's root folder. Write that path in its place.");
            self.explanations.insert(note);
        }
    }

    fn explain_option(&mut self, key: &str, spelling: &str) {
        let variable = self.out.plugin.option_variable(key);
        let note = format!("`{spelling}` stands for the value of the environment variable `{variable}`.");
        self.explanations.insert(note);
    }
}
