//! Adds our entries to a JSON file of the team's, and takes them out again. The file may have comments.
//!
//! An entry goes in right after its object's or its list's opening bracket. No byte of the team's has to change for that,
//! not even to add a comma, so taking the entry out gives back the very same file.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::hash::digest;
use crate::base::text::line_ending;

const INDENT: &str = "  ";
/// The key of the handlers in a group of hooks.
const HANDLERS: &str = "hooks";

/// The keys, and the places in lists, that lead from the file's top to a value.
type KeyPath = Vec<String>;

/// Something that a host must find in the file.
#[derive(Clone, PartialEq)]
pub(super) enum JsonEntry {
    Member { path: KeyPath, value: Value },
    Item { list: KeyPath, value: Value },
}

/// What of a file is ours. It is stored in the lock file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct JsonRecord {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<KeyPath>,
    /// The path of each item's list, and then the hash of the item.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<KeyPath>,
    /// The same for each handler in an item that is a group of hooks. The team may add its own handler to such a group.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    handlers: Vec<KeyPath>,
    /// The objects and lists that were made to hold the entries. An empty path stands for the file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    created: Vec<KeyPath>,
}

/// A file with our entries in it.
pub(super) struct WithEntries {
    pub(super) text: String,
    pub(super) record: JsonRecord,
    /// The keys that the team has set to something else, and that stay as they are.
    pub(super) taken_keys: Vec<String>,
}

/// `text` is `None` if the file does not exist.
pub(super) fn add_entries(text: Option<&str>, entries: &[JsonEntry]) -> Result<WithEntries> {
    let mut result = WithEntries {
        text: text.unwrap_or("{\n}\n").to_owned(),
        record: JsonRecord::default(),
        taken_keys: Vec::new(),
    };
    if text.is_none() {
        result.record.created.push(KeyPath::new());
    }
    // Each entry goes in first, so the last one is added first.
    for entry in entries.iter().rev() {
        result.add(entry)?;
    }
    Ok(result)
}

impl WithEntries {
    fn add(&mut self, entry: &JsonEntry) -> Result<()> {
        let (path, mut addition) = match entry {
            JsonEntry::Member { path, value } => (path, value.clone()),
            JsonEntry::Item { list, value } => (list, json!([value])),
        };
        let document = value_of(&self.text)?;
        let depth = (0..=path.len()).rfind(|depth| lookup(&document, &path[..*depth]).is_some()).unwrap_or(0);
        match (entry, lookup(&document, &path[..depth]).unwrap_or(&document)) {
            (JsonEntry::Member { value, .. }, found) if depth == path.len() && found == value => return Ok(()),
            (JsonEntry::Item { value, .. }, Value::Array(items)) if depth == path.len() => {
                if items.contains(value) {
                    return Ok(());
                }
                self.insert(path, "", value)?;
            }
            (_, Value::Object(_)) if depth < path.len() => {
                for key in path[depth + 1..].iter().rev() {
                    addition = json!({key: addition});
                }
                self.insert(&path[..depth], &format!("{}: ", json!(path[depth])), &addition)?;
                self.record.created.push(path[..=depth].to_vec());
            }
            _ => {
                self.taken_keys.push(path[..depth].join("."));
                return Ok(());
            }
        }
        match entry {
            JsonEntry::Member { path, .. } => {
                self.record.created.retain(|created| created != path);
                self.record.members.push(path.clone());
            }
            JsonEntry::Item { list, value } => {
                let recorded = |value: &Value| [&list[..], &[hash_of(value)]].concat();
                self.record.items.push(recorded(value));
                self.record.handlers.extend(value[HANDLERS].as_array().into_iter().flatten().map(recorded));
            }
        }
        Ok(())
    }

    /// Makes `label` and `value` the first element of the object or the list at `container`.
    fn insert(&mut self, container: &[String], label: &str, value: &Value) -> Result<()> {
        let text = &self.text;
        let (span, elements) = container_in(text, container)?.context("the file has an unexpected shape")?;
        let comma = if elements.is_empty() { "" } else { "," };
        let indent_at = |at: usize| {
            let line = text[..at].rsplit('\n').next().unwrap_or("");
            line[..line.len() - line.trim_start().len()].to_owned()
        };
        let inserted = if text[span.clone()].contains('\n') {
            let indent =
                elements.first().map_or_else(|| indent_at(span.start) + INDENT, |first| indent_at(first.span.start));
            format!("\n{label}{value:#}{comma}").replace('\n', &format!("{}{indent}", line_ending(text)))
        } else {
            format!("{label}{value}{comma}")
        };
        self.text.insert_str(span.start + 1, &inserted);
        Ok(())
    }
}

/// Returns `None` if the file was made for our entries, and nothing else has come into it.
pub(super) fn remove_entries(text: &str, record: &JsonRecord) -> Result<Option<String>> {
    let mut text = text.to_owned();
    for path in &record.members {
        let Some((key, object)) = path.split_last() else { continue };
        remove_element(&mut text, object, |element| element.key.as_ref() == Some(key))?;
    }
    for path in &record.items {
        let Some((hash, list)) = path.split_last() else { continue };
        remove_item(&mut text, list, hash)?;
    }
    for path in &record.handlers {
        let Some((hash, list)) = path.split_last() else { continue };
        let groups = container_in(&text, list)?.map_or(0, |(_, groups)| groups.len());
        for index in 0..groups {
            remove_item(&mut text, &[list, &[index.to_string(), HANDLERS.to_owned()]].concat(), hash)?;
        }
    }
    for path in record.members.iter().chain(&record.items) {
        for depth in
            (1..path.len()).rev().filter(|depth| record.created.iter().any(|made| path[..*depth].starts_with(made)))
        {
            let is_emptied =
                |element: &Element| element.key.as_ref() == Some(&path[depth - 1]) && is_empty(&element.value);
            remove_element(&mut text, &path[..depth - 1], is_emptied)?;
        }
    }
    let was_created = record.created.contains(&KeyPath::new());
    Ok((!was_created || text.split_whitespace().collect::<String>() != "{}").then_some(text))
}

fn remove_item(text: &mut String, list: &[String], hash: &str) -> Result<()> {
    remove_element(text, list, |element| element.key.is_none() && hash_of(&element.value) == hash)
}

fn remove_element(text: &mut String, container: &[String], is_meant: impl Fn(&Element) -> bool) -> Result<()> {
    let Some((_, elements)) = container_in(text, container)? else { return Ok(()) };
    let Some(Element { span, .. }) = elements.into_iter().find(is_meant) else { return Ok(()) };
    let before = text[..span.start].trim_end();
    // The line end after a `//` comment must stay.
    let follows_comment =
        before.rsplit('\n').next().is_some_and(|line| line.contains("//") && !line.ends_with([',', '{', '[']));
    let mut removed = if follows_comment { span.clone() } else { before.len()..span.end };
    if let Some(after_comma) = text[span.end..].trim_start().strip_prefix(',') {
        removed.end = text.len() - after_comma.len();
    } else if before.ends_with(',') {
        removed.start -= 1;
    }
    text.replace_range(removed, "");
    Ok(())
}

/// A member of an object, or an item of a list.
struct Element {
    span: Range<usize>,
    key: Option<String>,
    value: Value,
}

/// The span and the elements of the object or the list at `path`, if there is one.
fn container_in(text: &str, path: &[String]) -> Result<Option<(Range<usize>, Vec<Element>)>> {
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default())?;
    let mut node = parsed.value.as_ref();
    for key in path {
        node = node.and_then(|parent| match parent {
            Node::Array(list) => list.elements.get(key.parse::<usize>().ok()?),
            _ => Some(&parent.as_object()?.get(key)?.value),
        });
    }
    let element = |span: Range<usize>, key: Option<&str>, value: &Node<'_>| Element {
        span,
        key: key.map(str::to_owned),
        value: parse(&text[value.start()..value.end()]).unwrap_or_default(),
    };
    let elements = match node {
        Some(Node::Object(object)) => object
            .properties
            .iter()
            .map(|member| element(member.start()..member.end(), Some(member.name.as_str()), &member.value))
            .collect(),
        Some(Node::Array(list)) => {
            list.elements.iter().map(|item| element(item.start()..item.end(), None, item)).collect()
        }
        _ => return Ok(None),
    };
    Ok(node.map(|node| (node.start()..node.end(), elements)))
}

pub(super) fn value_of(text: &str) -> Result<Value> {
    let document = parse(text)?;
    ensure!(document.is_object(), "the file holds no JSON object");
    Ok(document)
}

fn parse(text: &str) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value(text, &Default::default())?)
}

fn lookup<'a>(document: &'a Value, path: &[String]) -> Option<&'a Value> {
    path.iter().try_fold(document, |value, key| value.get(key))
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

/// A host may rewrite the file with its keys in another order.
fn hash_of(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    digest(&sorted.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries() -> Vec<JsonEntry> {
        let path = |keys: &str| keys.split('.').map(str::to_owned).collect();
        vec![
            JsonEntry::Member { path: path("servers.a"), value: json!({"url": "http://a"}) },
            JsonEntry::Member { path: path("servers.b"), value: json!({"args": []}) },
            JsonEntry::Item { list: path("hooks.Stop"), value: json!({"command": "x"}) },
            JsonEntry::Item { list: path("hooks.Stop"), value: json!({"command": "y"}) },
        ]
    }

    #[test]
    fn taking_the_entries_out_gives_back_every_byte() {
        for original in [
            "{}",
            "{ }\n",
            "{\n}\n",
            r#"{"servers":{},"hooks":{"Stop":[]}}"#,
            r#"{ "servers": { "c": 1 }, "hooks": { "Stop": [ 1 ] } }"#,
            "// top\r\n{ // why\r\n\t\"hooks\": {\r\n\t\t/* none */\r\n\t},\r\n\t\"url\": \"http://x\", // last\r\n}",
            "{\n  \"hooks\": {\n    \"Stop\": [\n      // mine\n      {\"command\": \"z\"}\n    ]\n  }\n}\n",
        ] {
            let added = add_entries(Some(original), &entries()).unwrap();
            let document = value_of(&added.text).unwrap();
            assert_eq!(
                [&document["servers"]["a"]["url"], &document["hooks"]["Stop"][1]["command"]],
                ["http://a", "y"],
                "{}",
                added.text
            );
            assert_eq!(remove_entries(&added.text, &added.record).unwrap().as_deref(), Some(original));
        }
    }

    #[test]
    fn a_new_file_goes_away_unless_the_team_has_added_to_it() {
        let added = add_entries(None, &entries()).unwrap();
        assert_eq!(remove_entries(&added.text, &added.record).unwrap(), None);

        let mut document = value_of(&added.text).unwrap();
        document["hooks"]["Stop"].as_array_mut().unwrap().insert(0, "theirs".into());
        let left = remove_entries(&format!("{document:#}"), &added.record).unwrap().unwrap();
        assert_eq!(serde_json::from_str::<Value>(&left).unwrap(), json!({"hooks": {"Stop": ["theirs"]}}));
    }

    #[test]
    fn a_key_of_the_teams_is_left_alone() {
        let added = add_entries(Some(r#"{"servers": {"a": 1}, "hooks": "off"}"#), &entries()).unwrap();
        assert_eq!(added.taken_keys, ["hooks", "hooks", "servers.a"]);
        assert_eq!(value_of(&added.text).unwrap()["servers"]["a"], 1);
    }
}
