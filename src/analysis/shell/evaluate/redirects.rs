//! Reads a statement's redirects, and sends its output to the files that they name.

use tree_sitter::Node;

use super::state::{Outcome, Shell};
use crate::analysis::shell::limits::TooComplex;
use crate::analysis::shell::script::{Command, FileWrite, unknown};
use crate::analysis::shell::syntax::{children, field_children, text_of};
use crate::base::paths::normalise;

/// Output that goes to one of these is in no file.
const STREAMS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];

/// What the redirects of a statement do to it. The bash grammar also puts the words and statements that follow a
/// redirect inside the redirect's node, so those are collected here too.
#[derive(Default)]
pub(super) struct Redirects<'tree> {
    /// The input that `<`, `<<` or `<<<` gives, if there is such a redirect.
    pub(super) stdin: Option<String>,
    pub(super) writes: Vec<FileWrite>,
    /// The files that `<` names.
    pub(super) reads: Vec<String>,
    /// The command's arguments that come after a redirect, such as `b` in `echo a > f b`.
    pub(super) arguments: Vec<Node<'tree>>,
    /// The statements that come after a here-document's operator, on the same line.
    pub(super) rest_of_line: Vec<Continuation<'tree>>,
}

/// A statement on the same line after a here-document's operator, such as `sh` in `cat <<EOF | sh`.
pub(super) enum Continuation<'tree> {
    /// It comes after `|`, and reads the output so far.
    Pipe(Node<'tree>),
    /// It comes after `&&` or `||`.
    List(Node<'tree>),
}

impl Shell<'_> {
    /// Adds what the redirect `node` does to `redirects`.
    pub(super) fn read_redirect<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        redirects: &mut Redirects<'tree>,
    ) -> Result<(), TooComplex> {
        match node.kind() {
            "file_redirect" => self.read_file_redirect(node, source, redirects)?,
            "heredoc_redirect" => self.read_heredoc(node, source, redirects)?,
            _ => redirects.stdin = self.read_here_string(node, source)?,
        }
        Ok(())
    }

    fn read_file_redirect<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        redirects: &mut Redirects<'tree>,
    ) -> Result<(), TooComplex> {
        let operator = operator_of(node);
        let mut words = field_children(node, "destination").into_iter();
        // An operator such as `>&-` closes a stream, and has no target.
        let target = if operator.ends_with('-') { None } else { words.next() };
        let path = match target {
            Some(target) => self.expand_unsplit(target, source)?,
            None => String::new(),
        };
        redirects.arguments.extend(words);
        if operator == "<" {
            redirects.stdin = Some(self.script.written_or_unknown(&self.scope.cwd, &path));
            redirects.reads.push(path);
        } else if operator.contains('>') && names_a_file(operator, &path) {
            redirects.writes.push(FileWrite { path, append: operator.ends_with(">>") });
        }
        Ok(())
    }

    fn read_heredoc<'tree>(
        &mut self,
        node: Node<'tree>,
        source: &str,
        redirects: &mut Redirects<'tree>,
    ) -> Result<(), TooComplex> {
        let parts = children(node);
        let is_quoted = parts.iter().any(|part| is_quoted_marker(*part, source));
        let statements_after_and_or = field_children(node, "right");
        // A here-document with no body still replaces the input.
        redirects.stdin = Some(String::new());
        for part in parts {
            let text = text_of(part, source);
            match part.kind() {
                "heredoc_start" | "heredoc_end" | "file_descriptor" => {}
                "heredoc_body" if is_quoted => redirects.stdin = Some(text.to_owned()),
                "heredoc_body" => redirects.stdin = Some(self.expand_text(text)?),
                "file_redirect" | "herestring_redirect" => self.read_redirect(part, source, redirects)?,
                "pipeline" if text.starts_with('|') => {
                    redirects.rest_of_line.extend(children(part).into_iter().map(Continuation::Pipe));
                }
                _ => {
                    if statements_after_and_or.contains(&part) {
                        redirects.rest_of_line.push(Continuation::List(part));
                    } else {
                        redirects.arguments.push(part);
                    }
                }
            }
        }
        Ok(())
    }

    /// The input that `<<< word` gives.
    fn read_here_string(&mut self, node: Node<'_>, source: &str) -> Result<Option<String>, TooComplex> {
        let Some(word) = children(node).pop() else { return Ok(None) };
        Ok(Some(self.expand_unsplit(word, source)? + "\n"))
    }

    /// Redirects the output of a whole loop or block. Only a command can record files, so a command without words is
    /// added for them. Returns what is left for standard output.
    pub(super) fn write_output(&mut self, output: String, redirects: Redirects<'_>) -> Outcome {
        let Redirects { writes, reads, .. } = redirects;
        if writes.is_empty() && reads.is_empty() {
            return Ok(output);
        }
        let index = self.script.commands.len();
        let cwd = self.scope.cwd.clone();
        self.script.commands.push(Command { cwd, writes, reads, parent: self.running, ..Command::default() });
        self.deliver_output(index, output)
    }

    /// Sends the output of the recorded command at `index` to its files. Returns what is left for standard output.
    pub(super) fn deliver_output(&mut self, index: usize, output: String) -> Outcome {
        let command = &mut self.script.commands[index];
        let copies = 1 + command.writes.len();
        self.budget.spend(output.len() * copies)?;
        for write in &command.writes {
            let content = self.script.files.entry(normalise(&command.cwd, &write.path)).or_insert_with(unknown);
            if write.append {
                content.push_str(&output);
            } else {
                content.clone_from(&output);
            }
        }
        command.output = output;
        let still_prints = command.writes.is_empty() || command.program() == "tee";
        Ok(if still_prints { command.output.clone() } else { String::new() })
    }
}

/// A redirect's operator, such as `>>`. It is the one child that the grammar gives no name.
fn operator_of(redirect: Node<'_>) -> &str {
    let operator = redirect.children(&mut redirect.walk()).find(|child| !child.is_named());
    operator.map_or("", |operator| operator.kind())
}

/// Whether a redirect's target is a file, and not a stream as in `2>&1`.
fn names_a_file(operator: &str, target: &str) -> bool {
    let is_descriptor = operator.ends_with('&') && target.parse::<u8>().is_ok();
    !target.is_empty() && !STREAMS.contains(&target) && !is_descriptor
}

/// Whether `part` is a marker such as `'EOF'`, whose quotes keep the here-document from being expanded.
fn is_quoted_marker(part: Node<'_>, source: &str) -> bool {
    part.kind() == "heredoc_start" && text_of(part, source).contains(['\'', '"', '\\'])
}
