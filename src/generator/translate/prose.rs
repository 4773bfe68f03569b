//! Rewrites prose for a host. Only exact references to real components and Claude Code's
//! documented placeholders change; what a host cannot fill in is explained in a note on top.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr_iter, memmem};

use super::output::{LossReason, Output};
use crate::generator::model::{Agent, Kind, LossKind, Piece, Prompt, pieces};
use crate::generator::tree::{File, RelPath};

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

/// How a text reaches the plugin's files.
#[derive(Clone, Copy)]
pub(crate) enum Root<'a> {
    /// By a path from this folder, which the host shows to the model.
    From(&'a RelPath),
    /// By the placeholder, which is filled in later.
    Filled,
}

/// A rewritten text, and what it relies on.
pub(crate) struct Prose {
    pub(crate) text: String,
    pub(crate) notes: Vec<String>,
    pub(crate) uses_root: bool,
}

impl Prose {
    pub(crate) fn into_body(self) -> String {
        if self.notes.is_empty() {
            return self.text;
        }
        let notes: String = self.notes.iter().map(|note| format!("> {note}\n")).collect();
        format!("{notes}\n{}", self.text.trim_start_matches('\n'))
    }
}

impl Output<'_> {
    pub(crate) fn prose(&mut self, text: &str, file: &RelPath, root: Root<'_>) -> Prose {
        let text = self.rename(text);
        if !has_after_dollar(&text, &["{CLAUDE_", "{user_config."]) {
            return Prose { text: text.into_owned(), notes: Vec::new(), uses_root: false };
        }
        let mut prose = Prose { text: String::new(), notes: Vec::new(), uses_root: false };
        let mut notes = std::collections::BTreeSet::new();
        for (piece, spelling) in pieces(&text) {
            let is_skill_dir = spelling == SKILL_DIR && file.name() == "SKILL.md";
            prose.uses_root |= piece == Piece::Root || is_skill_dir;
            let filled: Cow<'_, str> = match (piece, root) {
                (Piece::Root, Root::From(folder)) => folder.way_up().into(),
                (_, Root::From(folder)) if is_skill_dir => format!("{}/{folder}", folder.way_up()).into(),
                (_, Root::Filled) if is_skill_dir => format!("${{CLAUDE_PLUGIN_ROOT}}/{}", file.parent()).into(),
                (Piece::Data, _) => format!("$HOME/{}", self.plugin.data_folder()).into(),
                // The host fills it in as it loads the text.
                (Piece::Project, Root::Filled) if self.names.fills_placeholders() => spelling.into(),
                (Piece::Project, _) => {
                    notes.insert(format!(
                        "`{spelling}` stands for the project's root folder. Write that path in its place."
                    ));
                    spelling.into()
                }
                (Piece::Option(key), _) => {
                    let (variable, default) = (self.plugin.option_variable(key), self.plugin.option_default(key));
                    if default.is_none() {
                        notes.insert(format!(
                            "`{spelling}` stands for the value of the environment variable `{variable}`."
                        ));
                    }
                    default.map_or(spelling.into(), Cow::Owned)
                }
                (Piece::Variable { name: "CLAUDE_SESSION_ID", .. }, _) => {
                    self.lose(&NO_SESSION_ID, file, spelling);
                    spelling.into()
                }
                _ => spelling.into(),
            };
            prose.text.push_str(&filled);
        }
        if let (true, Root::From(folder)) = (prose.uses_root, root) {
            let up = folder.way_up();
            prose.notes.push(format!("Paths to the plugin's files, such as `{up}/...`, lead from the folder of this file. Make them absolute before you use them."));
        }
        prose.notes.extend(notes);
        prose
    }

    /// A skill or command for a host that fills in no arguments and runs no inline shell.
    pub(crate) fn static_prompt(&mut self, prompt: &Prompt, root: Root<'_>) -> String {
        let mut prose = self.prose(&prompt.body, &prompt.path, root);
        let mut meanings = Vec::new();
        if has_after_dollar(&prompt.body, &["ARGUMENTS"]) {
            meanings.push("`$ARGUMENTS` stands for the text that the user gave with this request".to_owned());
        }
        if takes_positions(prompt) {
            meanings.push(
                "`$0` stands for the user's first argument, if one was given, `$1` for the second, and so on"
                    .to_owned(),
            );
        }
        meanings.extend(
            prompt.arguments.iter().enumerate().map(|(at, name)| format!("`${name}` stands for argument {}", at + 1)),
        );
        if !meanings.is_empty() {
            prose.notes.push(format!("{}.", meanings.join("; ")));
        }
        prose.notes.extend(prompt.argument_hint.as_ref().map(|hint| format!("Arguments: {}", hint.replace('\n', " "))));
        if inline_shell(&prompt.body).next().is_some() {
            self.ask_to_run_shell(&mut prose, &prompt.path);
        }
        prose.into_body()
    }

    pub(crate) fn ask_to_run_shell(&mut self, prose: &mut Prose, file: &RelPath) {
        self.lose(&INLINE_SHELL, file, "");
        let note = "Where a step below relies on a command whose backticks are marked with an exclamation mark, run that command first.";
        prose.notes.push(note.to_owned());
    }

    pub(crate) fn agent_prose(&mut self, agent: &Agent) -> Prose {
        let mut prose = self.prose(&agent.body, &agent.path, Root::Filled);
        let skills: Vec<_> =
            agent.skills.iter().map(|skill| self.names.resolve(Kind::Skill, &self.plugin.name, skill)).collect();
        if !skills.is_empty() {
            prose.notes.push(format!("Before you start, load these skills: {}.", skills.join(", ")));
        }
        prose
    }

    /// No host fills in a placeholder in a file that is merely read, so the root becomes a relative path.
    pub(crate) fn rewrite_references(&mut self) {
        for path in &self.plugin.references {
            let Some(file) = self.plugin.files.get(path) else { continue };
            let body = self.prose(&String::from_utf8_lossy(&file.bytes), path, Root::From(&path.parent())).into_body();
            self.files.insert(path.clone(), File { executable: file.executable, ..File::new(body) });
        }
    }

    /// Replaces `/plugin:skill`, `plugin:agent` and `mcp__plugin_p_s__tool` with the host's names.
    pub(crate) fn rename<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let components = memchr_iter(b':', text.as_bytes()).filter_map(|colon| self.component_at(text, colon));
        let searched = if self.names.has_servers() { text } else { "" };
        let tools = memmem::find_iter(searched.as_bytes(), b"mcp__plugin_").filter_map(|start| {
            let end = word_end(text, start, b"-_");
            let (server, tool) = text[start + "mcp__".len()..end].split_once("__")?;
            self.names.bundled_server(server)?;
            Some((start..end, self.names.mcp_tool(server, tool)?))
        });
        splice(text, components.chain(tools).collect())
    }

    fn component_at(&self, text: &str, colon: usize) -> Option<(Range<usize>, String)> {
        let bytes = text.as_bytes();
        bytes.get(colon + 1).filter(|next| next.is_ascii_alphanumeric() || !next.is_ascii())?;
        let start = colon - bytes[..colon].iter().rev().take_while(|byte| is_word(**byte, b"-_.")).count();
        let plugin = Some(&text[start..colon]).filter(|plugin| self.names.has_plugin(plugin))?;
        let word = text
            [colon + 1..(colon + 256..text.len()).find(|end| text.is_char_boundary(*end)).unwrap_or(text.len())]
            .split(|c: char| !c.is_alphanumeric() && !"-_:.".contains(c))
            .next()?;
        let name = word.trim_end_matches([':', '-', '_', '.']);
        let end = colon + 1 + name.len();
        let before = |back: usize| start.checked_sub(back).map(|at| bytes[at]);
        let find = |kinds: &[Kind]| kinds.iter().find_map(|kind| self.names.of(*kind, plugin, name));
        match before(1) {
            // Part of a path or an address.
            Some(b'/') if before(2).is_some_and(|byte| is_word(byte, b"-_./")) => None,
            Some(b'/') => {
                Some((start - 1..end, format!("{}{}", self.names.sigil(), find(&[Kind::Command, Kind::Skill])?.full)))
            }
            Some(b':') => None,
            _ => Some((start..end, find(&[Kind::Agent, Kind::Skill, Kind::Command])?.full.clone())),
        }
    }
}

fn has_after_dollar(text: &str, words: &[&str]) -> bool {
    memchr_iter(b'$', text.as_bytes()).any(|at| words.iter().any(|word| text[at + 1..].starts_with(word)))
}

fn is_word(byte: u8, punctuation: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || punctuation.contains(&byte)
}

fn word_end(text: &str, from: usize, punctuation: &[u8]) -> usize {
    // No name is longer, and the bound keeps one endless word linear.
    from + text.as_bytes()[from..].iter().take(512).take_while(|byte| is_word(**byte, punctuation)).count()
}

/// Applies replacements; of two that overlap, the earlier wins.
pub(crate) fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> Cow<'_, str> {
    if edits.is_empty() {
        return text.into();
    }
    edits.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (range, replacement) in edits {
        if range.start >= done {
            result.extend([&text[done..range.start], &replacement]);
            done = range.end;
        }
    }
    result.push_str(&text[done..]);
    result.into()
}

/// The commands that Claude Code runs before it sends the text: `` !`command` `` at the start of a
/// line or after white space, and code fences whose language is `!`.
pub(crate) fn inline_shell(text: &str) -> impl Iterator<Item = &str> {
    let after = move |opening: &'static str| {
        let starts = memmem::find_iter(text.as_bytes(), opening)
            .filter(|start| text[..*start].chars().next_back().is_none_or(char::is_whitespace));
        starts.filter_map(move |start| Some(text[start + opening.len()..].split_once('`')?.0.trim()))
    };
    after("!`").chain(after("```!"))
}

/// Whether `$0` and `$1` are meant as arguments. In a skill that declares none they are prices, shell or SQL.
pub(crate) fn takes_positions(prompt: &Prompt) -> bool {
    let (body, declares) = (prompt.body.as_bytes(), prompt.argument_hint.is_some() || !prompt.arguments.is_empty());
    memchr_iter(b'$', body).take(4096).any(|at| match &body[at + 1..] {
        [b'0'..=b'9', b'.' | b',', b'0'..=b'9', ..] => false,
        [digit @ b'0'..=b'9', rest @ ..] if rest.first().is_none_or(|next| !is_word(*next, b"_")) => {
            let in_prose = || memmem::find_iter(&body[..at], "```").count().is_multiple_of(2);
            declares || prompt.kind == Kind::Command || *digit == b'0' && in_prose()
        }
        rest => rest.starts_with(b"ARGUMENTS["),
    })
}
