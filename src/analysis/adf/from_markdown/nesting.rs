//! Unwraps the nodes that ADF forbids where they stand. For example, a heading in a quote becomes a paragraph.
//!
//! Markdown nests more freely than Atlassian's schema, and Jira refuses a whole document for one wrong node.

use serde_json::Value;

use super::build::{paragraph, unmarked_text};
use crate::analysis::adf::node::{children, kind};

const INLINE_KINDS: [&str; 5] = ["text", "hardBreak", "mention", "status", "inlineCard"];
const TOP_LEVEL_ONLY: [&str; 6] = ["blockquote", "panel", "table", "tableRow", "tableCell", "tableHeader"];

/// Puts runs of inline nodes into paragraphs, and replaces each block of a `forbidden` kind by its content.
pub(super) fn as_blocks(nodes: &[Value], forbidden: &[&str]) -> Vec<Value> {
    let mut blocks = Vec::new();
    for run in nodes.chunk_by(|a, b| is_inline(a) && is_inline(b)) {
        // A block is a run by itself.
        let first = &run[0];
        if is_inline(first) {
            blocks.push(paragraph(run.to_vec()));
        } else if !forbidden.contains(&kind(first)) {
            blocks.push(first.clone());
        } else if kind(first) == "rule" {
            blocks.push(paragraph(vec![unmarked_text("---")]));
        } else {
            blocks.extend(as_blocks(children(first), forbidden));
        }
    }
    blocks
}

/// The content of a quote, panel, list item or cell. The schema wants at least one block there.
pub(super) fn nested_blocks(nodes: &[Value], also_forbidden: &[&str]) -> Vec<Value> {
    let blocks = as_blocks(nodes, &[&TOP_LEVEL_ONLY, also_forbidden].concat());
    if blocks.is_empty() { vec![paragraph(Vec::new())] } else { blocks }
}

fn is_inline(node: &Value) -> bool {
    INLINE_KINDS.contains(&kind(node))
}
