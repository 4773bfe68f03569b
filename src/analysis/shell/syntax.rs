//! Parses shell text with tree-sitter's bash grammar, and tells when the grammar has read it wrongly.
//!
//! A node holds only offsets, so the `source` that it was parsed from is always passed with it.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, Parser, Tree};

use super::limits::{Budget, TooComplex};

/// Setting up a parser costs as much as this many bytes of text.
const PARSER_SETUP_BYTES: usize = 256;
/// At most this many lines that start with a backslash are checked.
const MAX_BACKSLASH_LINES: usize = 1000;

/// Parses `source`, and gives up when the budget runs out.
pub(super) fn parse(source: &str, budget: &mut Budget) -> Result<Tree, TooComplex> {
    parse_with(&tree_sitter_bash::LANGUAGE.into(), source, budget)
}

/// Like [`parse`], with another grammar.
pub(super) fn parse_with(language: &Language, source: &str, budget: &mut Budget) -> Result<Tree, TooComplex> {
    budget.spend(source.len() + PARSER_SETUP_BYTES)?;
    let mut parser = Parser::new();
    parser.set_language(language).map_err(|_| TooComplex::Work)?;
    let no_earlier_tree = None;
    let tree = parser.parse_with_options(
        &mut |offset, _| source.as_bytes().get(offset..).unwrap_or(&[]),
        no_earlier_tree,
        Some(ParseOptions::new().progress_callback(&mut |_: &_| match budget.spend_on_parser_report() {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        })),
    );
    // There is no tree only if the callback has stopped the parser.
    tree.ok_or(TooComplex::Work)
}

/// A node's named children, without comments.
pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

/// The children that the grammar files under the name `field`.
pub(super) fn field_children<'tree>(node: Node<'tree>, field: &str) -> Vec<Node<'tree>> {
    node.children_by_field_name(field, &mut node.walk()).collect()
}

/// The text of the child that the grammar files under the name `field`. It is empty if there is none.
pub(super) fn field_text<'a>(node: Node<'_>, field: &str, source: &'a str) -> &'a str {
    node.child_by_field_name(field).map_or("", |child| text_of(child, source))
}

pub(super) fn text_of<'a>(node: Node<'_>, source: &'a str) -> &'a str {
    &source[node.byte_range()]
}

/// Whether the tree has an error, or one of the two mistakes that the grammar makes without reporting any.
pub(super) fn is_misread(root: Node<'_>, source: &str) -> bool {
    root.has_error() || ends_heredoc_early(root, source) || joins_separate_lines(root, source)
}

/// The grammar ends a here-document at a marker that has spaces around it, and a shell does not.
fn ends_heredoc_early(root: Node<'_>, source: &str) -> bool {
    if !source.contains("<<") {
        return false;
    }
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.kind() == "heredoc_end" && is_false_end_marker(node, source) {
            return true;
        }
        pending.extend(children(node));
    }
    false
}

/// Whether the marker shares its line with more than a shell allows: tabs before it, and `)` or a backtick after it.
fn is_false_end_marker(node: Node<'_>, source: &str) -> bool {
    let marker = text_of(node, source).trim_start();
    let before = &source[..node.end_byte() - marker.len()];
    let after = &source[node.end_byte()..];
    let starts_line = before.trim_end_matches('\t').ends_with('\n');
    let ends_line = after.is_empty() || after.starts_with(['\n', ')', '`']);
    let is_alone = starts_line && ends_line;
    !marker.is_empty() && !is_alone
}

/// The grammar joins a line that starts with a backslash to the line before, and a shell does not.
fn joins_separate_lines(root: Node<'_>, source: &str) -> bool {
    let line_breaks = source.match_indices("\n\\").map(|(at, _)| at);
    let unescaped_breaks = line_breaks.filter(|at| !source[..*at].ends_with('\\'));
    unescaped_breaks.take(MAX_BACKSLASH_LINES).any(|at| is_inside_command(root, at))
}

/// Whether the grammar takes the byte at `offset` for part of a simple command.
fn is_inside_command(root: Node<'_>, offset: usize) -> bool {
    let node = root.descendant_for_byte_range(offset, offset + 1);
    node.is_some_and(|node| matches!(node.kind(), "word" | "command" | "concatenation"))
}
