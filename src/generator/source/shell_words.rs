//! Splits a hook's shell command into words. This is enough for finding paths; it is no shell parser.

use std::mem::take;

use crate::protocol::PLUGIN_ROOT;

/// The plugin's root as a shell variable without braces.
pub(super) const UNBRACED_PLUGIN_ROOT: &str = "$CLAUDE_PLUGIN_ROOT";
/// Outside quotes, each of these ends a word, as white space does.
const OPERATORS: &str = ";|&()<>`";
/// Outside quotes, each of these also ends a command.
const COMMAND_ENDS: &str = ";|&()`\n";

/// What was found in a shell command.
#[derive(Default)]
pub(super) struct ShellWords {
    /// The words of each simple command, without their quotes and without the targets of output redirects.
    pub(super) commands: Vec<Vec<String>>,
    /// Whether `${CLAUDE_PLUGIN_ROOT}` appears outside quotes. The shell then splits the path at any space in it.
    pub(super) has_unquoted_plugin_root: bool,
}

impl ShellWords {
    pub(super) fn split(text: &str) -> Self {
        let mut splitter = Splitter::default();
        for (at, c) in text.char_indices() {
            splitter.read(c, &text[at..]);
        }
        splitter.finish()
    }
}

/// Reads a command one character at a time.
#[derive(Default)]
struct Splitter {
    found: ShellWords,
    /// The finished words of the current command.
    words: Vec<String>,
    /// The current word, so far.
    word: String,
    context: Context,
    follows_backslash: bool,
    /// Whether a `>` was read, so that the next word is the file to write to, and is dropped.
    awaits_redirect_target: bool,
}

/// Where the next character is: in plain text, in quotes or in a comment.
#[derive(Clone, Copy, Default)]
enum Context {
    #[default]
    Unquoted,
    /// Inside quotes that this character closes.
    Quoted(char),
    Comment,
}

impl Splitter {
    /// Reads the character `c`. `rest` is the text from `c` on, in which to look ahead.
    fn read(&mut self, c: char, rest: &str) {
        if self.follows_backslash {
            self.follows_backslash = false;
            self.word.push(c);
            return;
        }
        match self.context {
            Context::Unquoted => self.read_unquoted(c, rest),
            Context::Quoted('"') if c == '\\' => self.follows_backslash = true,
            Context::Quoted(quote) if c == quote => self.context = Context::Unquoted,
            Context::Quoted(_) => self.word.push(c),
            Context::Comment if c == '\n' => {
                self.context = Context::Unquoted;
                self.end_command();
            }
            Context::Comment => {}
        }
    }

    fn read_unquoted(&mut self, c: char, rest: &str) {
        if c == '\\' {
            self.follows_backslash = true;
        } else if c == '#' && self.word.is_empty() {
            self.context = Context::Comment;
        } else if c == '"' || c == '\'' {
            self.context = Context::Quoted(c);
        } else if c.is_whitespace() || OPERATORS.contains(c) {
            self.read_separator(c);
        } else {
            let is_at_plugin_root = rest.starts_with(PLUGIN_ROOT) || rest.starts_with(UNBRACED_PLUGIN_ROOT);
            // A shell does not split the value of an assignment.
            if is_at_plugin_root && !self.word.ends_with('=') {
                self.found.has_unquoted_plugin_root = true;
            }
            self.word.push(c);
        }
    }

    fn read_separator(&mut self, separator: char) {
        self.end_word();
        if separator == '>' {
            self.awaits_redirect_target = true;
        }
        if COMMAND_ENDS.contains(separator) {
            self.end_command();
        }
    }

    fn end_word(&mut self) {
        let word = take(&mut self.word);
        if word.is_empty() {
            return;
        }
        if self.awaits_redirect_target {
            self.awaits_redirect_target = false;
        } else {
            self.words.push(word);
        }
    }

    fn end_command(&mut self) {
        self.found.commands.push(take(&mut self.words));
    }

    /// Ends the last command. It is left out if the text stops inside quotes or after a backslash.
    fn finish(mut self) -> ShellWords {
        let is_unfinished = self.follows_backslash || matches!(self.context, Context::Quoted(_));
        if !is_unfinished {
            self.end_word();
            self.end_command();
        }
        self.found
    }
}
