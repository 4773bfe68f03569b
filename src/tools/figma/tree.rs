//! The build tree: the JSON of a Figma node as a Markdown outline, with a line for each visible layer in the node.
//!
//! Neighbours that are alike, such as the cards of a grid, are spelled out once.

use anyhow::Result;
use serde_json::Value;

use super::properties::{Describer, is_visible, items, lower_case};
use crate::tools::failure::Status;

const LEGEND: &str = "Sizes are px, `at` is from the parent, and `pad` is top, right, bottom, left. \
                      T1 is a text style, listed at the end.";

/// Makes the build tree of a response from the nodes or the files endpoint. `variables` has each variable by its id.
pub(super) fn build(response: &Value, variables: &Value) -> Result<String> {
    // The files endpoint answers `{document, ...}`. The nodes endpoint answers `{nodes: {ID: {document, ...}}}`.
    let first_node = response["nodes"].as_object().and_then(|nodes| nodes.values().find(|node| node.is_object()));
    let file = first_node.unwrap_or(response);
    if !file["document"].is_object() {
        return Err(Status::Refused.because("node_not_found", "the response holds no node"));
    }
    let mut outliner = Outliner { describer: Describer::new(file, variables), hidden_layers: 0 };
    let no_parent = Value::Null;
    let layers = outliner.outline(&file["document"], &no_parent).lines.join("\n");
    let text_styles = outliner.describer.text_style_list();
    let hidden_layers = outliner.hidden_layers;
    let name = &response["name"];
    Ok(format!("# {name}\n\n{LEGEND} Hidden layers left out: {hidden_layers}.\n\n{layers}\n\n{text_styles}"))
}

/// Walks down the layers, and counts the hidden layers, which get no line.
struct Outliner<'a> {
    describer: Describer<'a>,
    hidden_layers: usize,
}

/// One layer, with all that is in it.
struct Outline {
    id: String,
    lines: Vec<String>,
    /// All that the lines say apart from ids. Two layers are alike if this is equal.
    fingerprint: String,
}

impl Outliner<'_> {
    fn outline(&mut self, node: &Value, parent: &Value) -> Outline {
        let id = node["id"].as_str().unwrap_or("").to_owned();
        let title = format!("{} {}", lower_case(&node["type"]), node["name"]);
        let properties = self.describer.describe(node, parent).join("; ");
        let mut lines = vec![format!("- {title} #{id}: {properties}")];
        let mut fingerprint = format!("{title}{properties}");

        let children = self.outline_children(node);
        for alike in children.chunk_by(|a, b| a.fingerprint == b.fingerprint) {
            let [first, repeats @ ..] = alike else { continue };
            lines.extend(first.lines.iter().map(|line| format!("  {line}")));
            if !repeats.is_empty() {
                let ids: Vec<_> = repeats.iter().map(|repeat| format!("#{}", repeat.id)).collect();
                lines.push(format!("  - the same again: {}", ids.join(", ")));
            }
            fingerprint += &format!("({} {})", alike.len(), first.fingerprint);
        }
        Outline { id, lines, fingerprint }
    }

    fn outline_children(&mut self, node: &Value) -> Vec<Outline> {
        let mut outlines = Vec::new();
        for child in items(&node["children"]) {
            if is_visible(child) {
                outlines.push(self.outline(child, node));
            } else {
                self.hidden_layers += 1;
            }
        }
        outlines
    }
}
