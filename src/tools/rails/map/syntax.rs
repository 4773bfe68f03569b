//! Parses as much of a file as its imports need, with a tree-sitter grammar.

use std::cell::RefCell;

use tree_sitter::{Language, Node, Parser};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// Has `visit` see each named node, and collects what it finds. `may_import` picks the lines that could be part of an
/// import. Parsing is slow and imports stand at the top, so what follows the last such line is left out where it can be.
pub(super) fn find_imports(
    text: &str,
    grammar: &Language,
    may_import: fn(&str) -> bool,
    visit: fn(Node<'_>, &str, &mut Vec<String>),
) -> Vec<String> {
    let mut imports = Vec::new();
    let Some(head) = part_with_imports(text, may_import) else { return imports };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(grammar).ok()?;
        let tree = parser.parse(head, None)?;
        let is_cut_badly = tree.root_node().has_error() && head.len() < text.len();
        if is_cut_badly { parser.parse(text, None) } else { Some(tree) }
    });
    let Some(tree) = tree else { return imports };
    let mut place = tree.walk();
    loop {
        if place.node().is_named() {
            visit(place.node(), text, &mut imports);
        }
        if place.goto_first_child() {
            continue;
        }
        while !place.goto_next_sibling() {
            if !place.goto_parent() {
                return imports;
            }
        }
    }
}

/// The text up to the first paragraph that is not indented and follows the last line that may import.
fn part_with_imports(text: &str, may_import: fn(&str) -> bool) -> Option<&str> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let last_import = lines.iter().rposition(|line| may_import(line))?;
    let starts_item = |two: &[&str]| two[0].trim().is_empty() && !two[1].starts_with([' ', '\t', '\r', '\n', '}', ')']);
    let Some(blank) = lines[last_import..].windows(2).position(starts_item) else { return Some(text) };
    Some(&text[..lines[..last_import + blank].iter().map(|line| line.len()).sum()])
}

pub(super) fn text_of<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or("")
}

/// The text of a node's child with this role, or nothing.
pub(super) fn field_text<'a>(node: Node<'_>, field: &str, text: &'a str) -> &'a str {
    node.child_by_field_name(field).map_or("", |child| text_of(child, text))
}

pub(super) fn unquoted(literal: &str) -> String {
    literal.trim_matches(['"', '\'', '`']).to_owned()
}
