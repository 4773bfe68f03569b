//! Makes ADF lists. A list becomes a task list if every item has a checkbox, and content that ADF allows in a task.

use std::mem;

use serde_json::{Value, json};

use super::build::{container, container_with_attrs, paragraph, unmarked_text};
use super::nesting::nested_blocks;
use crate::analysis::adf::node::kind;

/// The type of a node of our own, which carries a checkbox from the parser to its list. It is not ADF.
const CHECKBOX: &str = "tick";
/// What a list item may not hold. `nested_blocks` also forbids quotes, panels and tables.
const FORBIDDEN_IN_ITEM: [&str; 2] = ["heading", "rule"];

/// Makes a list of `listItem` nodes. `start` is the first number of an ordered list, and `None` for bullets.
pub(super) fn list(start: Option<u64>, items: Vec<Value>, task_ids: &mut TaskIds) -> Value {
    let items: Vec<_> = items.into_iter().map(Item::new).collect();
    if items.iter().all(Item::can_be_task) {
        return task_list(items, task_ids);
    }
    let content = items.into_iter().map(Item::into_list_item).collect();
    match start {
        Some(order) => container_with_attrs("orderedList", json!({"order": order}), content),
        None => container("bulletList", content),
    }
}

/// In ADF, the task lists that are nested in a task stand beside it, not in it.
fn task_list(items: Vec<Item>, task_ids: &mut TaskIds) -> Value {
    let mut content = Vec::new();
    for Item { is_done, mut blocks } in items {
        let state = if is_done == Some(true) { "DONE" } else { "TODO" };
        let attrs = json!({"localId": task_ids.next_id(), "state": state});
        // The item's first paragraph becomes the task. Its other blocks are the nested task lists.
        blocks[0] = container_with_attrs("taskItem", attrs, take_content(&mut blocks[0]));
        content.extend(blocks);
    }
    container_with_attrs("taskList", json!({"localId": task_ids.next_id()}), content)
}

/// Hands out the id that each task and each task list must have.
#[derive(Default)]
pub(super) struct TaskIds {
    count: usize,
}

impl TaskIds {
    fn next_id(&mut self) -> String {
        self.count += 1;
        format!("task-{}", self.count)
    }
}

/// An item of a Markdown list.
struct Item {
    /// The state of its checkbox, if it has one.
    is_done: Option<bool>,
    /// Its content, which is at least one block.
    blocks: Vec<Value>,
}

impl Item {
    fn new(mut list_item: Value) -> Self {
        let mut nodes = take_content(&mut list_item);
        let is_done = take_checkbox(&mut nodes).map(|checkbox| checkbox["done"] == true);
        Self { is_done, blocks: nested_blocks(&nodes, &FORBIDDEN_IN_ITEM) }
    }

    /// A task holds one line of text, and further tasks.
    fn can_be_task(&self) -> bool {
        let only_tasks_follow = self.blocks[1..].iter().all(|block| kind(block) == "taskList");
        self.is_done.is_some() && self.starts_with_paragraph() && only_tasks_follow
    }

    fn starts_with_paragraph(&self) -> bool {
        kind(&self.blocks[0]) == "paragraph"
    }

    /// Makes the item of a plain list, which must start with a paragraph. A checkbox is kept as text.
    fn into_list_item(mut self) -> Value {
        if !self.starts_with_paragraph() {
            self.blocks.insert(0, paragraph(Vec::new()));
        }
        if let Some(is_done) = self.is_done {
            let mut first_line = take_content(&mut self.blocks[0]);
            first_line.insert(0, unmarked_text(if is_done { "[x] " } else { "[ ] " }));
            self.blocks[0] = paragraph(first_line);
        }
        container("listItem", self.blocks)
    }
}

/// The node that stands for `[x]` or `[ ]` until its list is made.
pub(super) fn checkbox(is_done: bool) -> Value {
    json!({"type": CHECKBOX, "done": is_done})
}

/// Removes the checkbox that `nodes` start with, if there is one.
pub(super) fn take_checkbox(nodes: &mut Vec<Value>) -> Option<Value> {
    if kind(nodes.first()?) == CHECKBOX { Some(nodes.remove(0)) } else { None }
}

fn take_content(node: &mut Value) -> Vec<Value> {
    node.get_mut("content").and_then(Value::as_array_mut).map(mem::take).unwrap_or_default()
}
