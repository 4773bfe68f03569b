//! Finds the ADF documents or the comments anywhere in a response of Jira or Confluence, and shows them as Markdown.

use anyhow::{Result, bail};
use serde_json::Value;

use super::node::is_document;
use super::to_markdown::to_markdown;

/// The path of the response itself.
const ROOT_PATH: &str = "";

/// Converts every document in a response. If there are several, each is headed by its path.
pub(crate) fn documents_as_markdown(response: &Value) -> Result<String> {
    let documents = find(response, ROOT_PATH, &|_path, value| is_document(value));
    match documents.as_slice() {
        [] => bail!("the input holds no Atlassian document"),
        [only] => Ok(to_markdown(only.value)),
        several => Ok(several.iter().map(document_with_path).collect::<Vec<_>>().join("\n\n")),
    }
}

fn document_with_path(document: &Found<'_>) -> String {
    format!("<!-- {} -->\n\n{}", document.path, to_markdown(document.value))
}

/// Converts the comments of every `comments` list in a response. With no such list, the response must be the list.
pub(crate) fn comments_as_markdown(response: &Value) -> Result<String> {
    let lists = find(response, ROOT_PATH, &|path, value| value.is_array() && path.ends_with(".comments"));
    let comments: Vec<&Value> = if lists.is_empty() {
        let Some(comments) = response.as_array() else { bail!("the input holds no `comments` list") };
        comments.iter().collect()
    } else {
        lists.iter().filter_map(|list| list.value.as_array()).flatten().collect()
    };
    Ok(comments.into_iter().map(comment_with_heading).collect::<Vec<_>>().join("\n\n"))
}

/// A comment below a heading of its author, time and id. Its body is a document, or already text.
fn comment_with_heading(comment: &Value) -> String {
    let fields = [&comment["author"]["displayName"], &comment["created"], &comment["id"]];
    let heading: Vec<_> = fields.into_iter().filter_map(Value::as_str).collect();
    let body = match &comment["body"] {
        Value::String(text) => text.clone(),
        document => to_markdown(document),
    };
    format!("## {}\n\n{body}", heading.join(" · "))
}

/// A value inside a response.
struct Found<'a> {
    /// Where it is, as in `.issues[0].fields`.
    path: String,
    value: &'a Value,
}

/// Searches `value`, which is at `path`, for the values that `is_wanted` picks. A picked value is not searched further.
fn find<'a>(value: &'a Value, path: &str, is_wanted: &dyn Fn(&str, &Value) -> bool) -> Vec<Found<'a>> {
    if is_wanted(path, value) {
        return vec![Found { path: path.to_owned(), value }];
    }
    let mut found = Vec::new();
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                found.extend(find(item, &format!("{path}[{index}]"), is_wanted));
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                found.extend(find(member, &format!("{path}.{key}"), is_wanted));
            }
        }
        _ => {}
    }
    found
}
