//! Checks the commands of hooks and MCP servers. Each bundled file (a file of the plugin) that a command names must
//! exist and be able to run.
//!
//! A command is either one string for a shell, or a program with a list of arguments. Both come down to words, and
//! each word is checked as an [`Argument`].

use super::json::Node;
use super::shell_words::{ShellWords, UNBRACED_PLUGIN_ROOT};
use crate::generator::diagnostic::{Cost, Diagnostic, closest, did_you_mean};
use crate::generator::tree::{self, File, RelPath, Tree};
use crate::protocol::PLUGIN_ROOT;

/// The fix for a path that names no file of the plugin.
pub(super) const ADD_THE_FILE: &str = "add the file or correct the path; a git-ignored or excluded file is not source";

const PLACEHOLDERS: [&str; 3] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA", "CLAUDE_PROJECT_DIR"];
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
const SCRIPT_ENDINGS: [&str; 11] = [".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php", ".jar"];
/// Claude Code or a set-up step fills these folders after the install.
const FOLDERS_MADE_LATER: [&str; 3] = ["node_modules", ".venv", "venv"];
const TEST_PROGRAMS: [&str; 3] = ["[", "[[", "test"];
/// The shell's words that may stand before a command's program.
const SHELL_KEYWORDS: [&str; 7] = ["if", "then", "else", "do", "exec", "!", "{"];

/// Checks a command that is one string for a shell.
pub(super) fn check_shell_command(node: &Node<'_>, files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
    let text = node.value.as_str().unwrap_or("");
    let shell_words = ShellWords::split(text);
    // A file that the command tests for, as in `[ -f FILE ]`, may be absent.
    let tested_words: Vec<&String> = shell_words.commands.iter().filter(|command| is_test(command)).flatten().collect();
    for command in &shell_words.commands {
        let words: Vec<&str> = command.iter().map(String::as_str).skip_while(|word| precedes_program(word)).collect();
        for (position, word) in words.iter().enumerate() {
            let is_optional = tested_words.iter().any(|tested_word| tested_word.as_str() == *word);
            if !is_optional {
                diagnostics.extend(Argument { node, words: &words, position }.check(files));
            }
        }
    }
    if shell_words.has_unquoted_plugin_root {
        let message = "the plugin's folder is not in double quotes, so the hook fails where that path has a space";
        diagnostics.push(node.warning("script", message).fix(format!(r#"write \"{PLUGIN_ROOT}/...\""#)));
    }
    if text.contains("${user_config.") {
        let message = "Claude Code does not start a shell command that holds `${user_config...}`";
        diagnostics.push(node.warning("script", message).fix("read `$CLAUDE_PLUGIN_OPTION_<KEY>` instead"));
    }
}

/// Whether the command is a test. Its program may follow one other word, such as `if`.
fn is_test(command: &[String]) -> bool {
    command.iter().take(2).any(|word| TEST_PROGRAMS.contains(&word.as_str()))
}

/// Whether the word is an assignment or a keyword, so that the program is still to come.
fn precedes_program(word: &str) -> bool {
    word.contains('=') || SHELL_KEYWORDS.contains(&word)
}

/// Checks a command that is a program and its arguments, each in a node of its own.
pub(super) fn check_argument_list(nodes: &[Node<'_>], files: &Tree, diagnostics: &mut Vec<Diagnostic>) {
    let words: Vec<&str> = nodes.iter().map(|node| node.value.as_str().unwrap_or("")).collect();
    for (position, node) in nodes.iter().enumerate() {
        diagnostics.extend(Argument { node, words: &words, position }.check(files));
    }
}

/// One word of a command.
struct Argument<'a> {
    /// Where a diagnostic about the word points.
    node: &'a Node<'a>,
    /// All words of the command, without their quotes. The first is the program.
    words: &'a [&'a str],
    /// The index of this word in `words`.
    position: usize,
}

impl Argument<'_> {
    /// Finds the first mistake in the word.
    fn check(&self, files: &Tree) -> Option<Diagnostic> {
        if let Some(warning) = self.misspelt_placeholder() {
            return Some(warning);
        }
        let word = self.word();
        let around_plugin_root = word.split_once(PLUGIN_ROOT).or_else(|| word.split_once(UNBRACED_PLUGIN_ROOT));
        let Some((before_plugin_root, after_plugin_root)) = around_plugin_root else {
            return self.path_without_plugin_root(files);
        };
        let written = self.literal_path(after_plugin_root)?;
        let Some(path) = RelPath::parse(written) else {
            let error = self.node.error("path-escapes", format!("`{written}` leaves the plugin"));
            return Some(error.fix("move the file into the plugin"));
        };
        if let Some(file) = files.get(&path) {
            return self.unrunnable_file(file, &path, written);
        }
        // Node.js adds `.js` to a path by itself.
        let is_found = tree::is_folder(files, &path) || files.contains_key(format!("{path}.js").as_str());
        if is_found { None } else { Some(self.missing_file(&path, written, before_plugin_root)) }
    }

    fn word(&self) -> &str {
        self.words[self.position]
    }

    fn is_program(&self) -> bool {
        self.position == 0
    }

    /// Whether the word follows a flag such as `-c` or `-ec`, and so is a script for a shell.
    fn is_inline_script(&self) -> bool {
        let Some(previous) = self.words[..self.position].last() else { return false };
        previous.starts_with('-') && previous.ends_with('c')
    }

    /// The warning for a variable whose name is nearly that of one of Claude Code's placeholders.
    fn misspelt_placeholder(&self) -> Option<Diagnostic> {
        for after_dollar in self.word().split('$').skip(1) {
            let name = variable_name(after_dollar);
            let may_mean_claude = name.starts_with("CL");
            if may_mean_claude
                && let Some(meant) = closest(name, PLACEHOLDERS)
                && meant != name
            {
                return Some(self.node.warning("script", format!("no host sets `{name}`")).fix(did_you_mean(meant)));
            }
        }
        None
    }

    /// The warning for a relative path that names a bundled file, although the command runs in the user's project.
    fn path_without_plugin_root(&self, files: &Tree) -> Option<Diagnostic> {
        let word = self.word();
        let looks_like_path = word.starts_with("./") || (word.contains('/') && is_script(word));
        let is_bundled = looks_like_path && RelPath::parse(word).is_some_and(|path| files.contains_key(&path));
        if !is_bundled || self.follows_bundled_program() {
            return None;
        }
        let message = format!("`{word}` is looked for in the user's project, not in the plugin");
        let fix = format!("write `{PLUGIN_ROOT}/{}`", word.trim_start_matches("./"));
        Some(self.node.warning("script", message).fix(fix))
    }

    /// Whether an earlier word names a file of the plugin. Such a program may look for its arguments in the plugin.
    fn follows_bundled_program(&self) -> bool {
        let earlier_words = &self.words[..self.position];
        earlier_words.iter().any(|word| word.contains(PLUGIN_ROOT) || word.contains(UNBRACED_PLUGIN_ROOT))
    }

    /// The path that follows `${CLAUDE_PLUGIN_ROOT}/` in the word. `None` if no `/` follows the placeholder, or if the
    /// path has a variable or a wildcard, and so cannot be checked.
    fn literal_path<'w>(&self, after_plugin_root: &'w str) -> Option<&'w str> {
        let mut path = after_plugin_root.strip_prefix('/')?;
        if self.is_inline_script() {
            path = path.split(ends_path_in_script).next()?;
        }
        if path.contains(['$', '*', '?', '{']) { None } else { Some(path) }
    }

    /// Reports a path that names no file. A program may create a file that it gets as an argument, so this is an error
    /// only if the command runs the file, and no later step creates it. Otherwise it is a warning.
    fn missing_file(&self, path: &RelPath, written: &str, before_plugin_root: &str) -> Diagnostic {
        let is_given_to_shell = self.position == 1 && before_plugin_root.is_empty() && SHELLS.contains(&self.words[0]);
        let is_run = self.is_program() || is_script(written) || is_given_to_shell;
        let is_made_later = written.split('/').any(|folder| FOLDERS_MADE_LATER.contains(&folder));
        let message = format!("the plugin has no `{path}`");
        if is_run && !is_made_later {
            self.node.error("missing-file", message).costs(Cost::Nothing).fix(ADD_THE_FILE)
        } else {
            self.node.warning("missing-file", message).fix(ADD_THE_FILE)
        }
    }

    /// The warning for a bundled file that would fail because of its line ends or its mode.
    fn unrunnable_file(&self, file: &File, path: &RelPath, written: &str) -> Option<Diagnostic> {
        let first_line = file.bytes.split(|byte| *byte == b'\n').next().unwrap_or(&[]);
        if let Some(first_line) = first_line.strip_suffix(b"\r") {
            let has_shell_shebang = SHELLS.iter().any(|shell| first_line.ends_with(shell.as_bytes()));
            if self.is_program() || written.ends_with(".sh") || has_shell_shebang {
                let warning = self.node.warning("script", format!("`{path}` has CRLF line ends, so it fails to run"));
                return Some(warning.fix("save it with LF line ends"));
            }
        }
        if self.is_program() && !file.executable {
            let warning = self.node.warning("script", format!("`{path}` is not executable, so it fails to start"));
            return Some(warning.fix("run `chmod +x` on it"));
        }
        None
    }
}

/// The name of the variable in the text that follows a `$`.
fn variable_name(after_dollar: &str) -> &str {
    let text = after_dollar.trim_start_matches('{');
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len());
    &text[..end]
}

/// In a shell script, a path ends at the first space, operator or quote.
fn ends_path_in_script(c: char) -> bool {
    c.is_whitespace() || ";&|\"')".contains(c)
}

fn is_script(path: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| path.ends_with(ending))
}
