//! Writes an Atlassian (ADF) document as Markdown. A node that Markdown has no form for keeps its text. If it has no
//! text, its type is named in brackets.
//!
//! This module writes the blocks, `inline` writes what stands within a line, and `escape` keeps text from being taken
//! for syntax.

mod escape;
mod inline;

use serde_json::Value;

use self::escape::{backtick_fence, escape_text};
use self::inline::{HARD_BREAK, inline, inlines};
use super::node::{attribute, children, kind, plain_text};
use super::syntax::{INFO_PANEL, PANELS};

const BLANK_LINE: &str = "\n\n";
const MAX_HEADING_LEVEL: u64 = 6;
const MAX_LIST_START: u64 = 999_999;
/// The most rows or columns that one cell may cover.
const MAX_SPAN: u64 = 64;

pub(crate) fn to_markdown(document: &Value) -> String {
    blocks(document, BLANK_LINE)
}

/// Writes a node's children as blocks, with `separator` between those that are not empty.
fn blocks(node: &Value, separator: &str) -> String {
    let texts: Vec<_> = children(node).iter().map(block).filter(|text| !text.is_empty()).collect();
    texts.join(separator)
}

fn block(node: &Value) -> String {
    match kind(node) {
        "paragraph" | "caption" => inlines(node),
        "heading" => heading(node),
        "bulletList" | "orderedList" | "taskList" | "decisionList" => list(node),
        "blockquote" => quote(&blocks(node, BLANK_LINE)),
        "panel" => panel(node),
        "codeBlock" => code_block(node),
        "rule" => "---".to_owned(),
        "table" => table(node),
        "expand" | "nestedExpand" if !attribute(node, "title").is_empty() => {
            format!("**{}**\n\n{}", escape_text(attribute(node, "title")), blocks(node, BLANK_LINE))
        }
        _ => other_block(node),
    }
}

/// Writes a node of any other type: its children as blocks, or if it has none, the node itself as an inline node.
fn other_block(node: &Value) -> String {
    if children(node).is_empty() { inline(node) } else { blocks(node, BLANK_LINE) }
}

fn heading(node: &Value) -> String {
    let level = node["attrs"]["level"].as_u64().unwrap_or(1).clamp(1, MAX_HEADING_LEVEL);
    format!("{} {}", "#".repeat(level as usize), inlines(node).replace(HARD_BREAK, "<br>"))
}

fn panel(node: &Value) -> String {
    let panel_type = attribute(node, "panelType");
    let panel = PANELS.iter().find(|panel| panel.panel_type == panel_type).unwrap_or(&INFO_PANEL);
    quote(&format!("[!{}]\n{}", panel.alert, blocks(node, BLANK_LINE)))
}

fn code_block(node: &Value) -> String {
    let code = plain_text(children(node));
    let min_backticks = 3;
    let fence = backtick_fence(&code, min_backticks);
    format!("{fence}{}\n{code}\n{fence}", attribute(node, "language"))
}

fn quote(text: &str) -> String {
    prefix_lines(text, "> ", "> ")
}

/// Puts `first` before the first line and `others` before the others, and leaves no space at the end of a line.
fn prefix_lines(text: &str, first: &str, others: &str) -> String {
    let mut lines = Vec::new();
    for line in text.split('\n') {
        let prefix = if lines.is_empty() { first } else { others };
        lines.push([prefix, line].concat().trim_end().to_owned());
    }
    lines.join("\n")
}

fn list(node: &Value) -> String {
    let start = node["attrs"]["order"].as_u64().unwrap_or(1).min(MAX_LIST_START);
    let mut items = Vec::new();
    for (number, item) in (start..).zip(children(node)) {
        // In ADF, a nested task list stands beside its item, not in it.
        if kind(item) == "taskList" {
            items.push(prefix_lines(&list(item), "  ", "  "));
            continue;
        }
        let bullet = if kind(node) == "orderedList" { format!("{number}. ") } else { "- ".to_owned() };
        items.push(prefix_lines(&list_item(item), &bullet, &" ".repeat(bullet.len())));
    }
    items.join("\n")
}

/// An item's text, without its bullet.
fn list_item(item: &Value) -> String {
    let checkbox = if attribute(item, "state") == "DONE" { "[x] " } else { "[ ] " };
    match kind(item) {
        "taskItem" => format!("{checkbox}{}", inlines(item)),
        "blockTaskItem" => format!("{checkbox}{}", blocks(item, BLANK_LINE)),
        "decisionItem" => format!("Decision: {}", inlines(item)),
        _ => {
            let only_lists_follow =
                children(item).iter().skip(1).all(|child| matches!(kind(child), "bulletList" | "orderedList"));
            blocks(item, if only_lists_follow { "\n" } else { BLANK_LINE })
        }
    }
}

fn table(node: &Value) -> String {
    let mut grid = Grid::default();
    for row in children(node) {
        grid.add_row(children(row));
    }
    let width = grid.rows_covered.len();
    let mut rows = grid.rows;

    // Markdown needs a header row, so a table without one gets an empty one.
    let has_header = children(node).first().is_some_and(is_header_row);
    if !has_header {
        rows.insert(0, Vec::new());
    }
    rows[0].resize(width, String::new());
    rows.insert(1, vec!["---".to_owned(); width]);
    let lines: Vec<_> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    lines.join("\n")
}

fn is_header_row(row: &Value) -> bool {
    children(row).iter().all(|cell| kind(cell) == "tableHeader")
}

/// The texts of a table's cells. Markdown cannot merge cells, so a merged cell's further places are left empty.
#[derive(Default)]
struct Grid {
    rows: Vec<Vec<String>>,
    /// For each column, how many more rows a cell above still covers.
    rows_covered: Vec<usize>,
}

impl Grid {
    fn add_row(&mut self, cells: &[Value]) {
        let mut row = Vec::new();
        for cell in cells {
            while self.rows_covered.get(row.len()).is_some_and(|rows| *rows > 0) {
                row.push(String::new());
            }
            let columns = row.len()..row.len() + span(cell, "colspan");
            row.push(cell_text(cell));
            row.resize(columns.end, String::new());
            if self.rows_covered.len() < columns.end {
                self.rows_covered.resize(columns.end, 0);
            }
            self.rows_covered[columns].fill(span(cell, "rowspan"));
        }
        for rows in &mut self.rows_covered {
            *rows = rows.saturating_sub(1);
        }
        self.rows.push(row);
    }
}

/// A cell's `colspan` or `rowspan`.
fn span(cell: &Value, name: &str) -> usize {
    cell["attrs"][name].as_u64().unwrap_or(1).clamp(1, MAX_SPAN) as usize
}

/// A cell's content on one line.
fn cell_text(cell: &Value) -> String {
    blocks(cell, "\n").replace(HARD_BREAK, "\n").replace('\n', "<br>").replace('|', "\\|")
}
