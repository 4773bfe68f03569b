//! Atlassian Document Format, to Markdown and back.

mod from_markdown;
mod to_markdown;

use serde_json::Value;

pub(crate) use from_markdown::from_markdown;
pub(crate) use to_markdown::to_markdown;

/// A panel's type, and the GitHub alert that stands for it.
const PANELS: [(&str, &str); 5] =
    [("info", "NOTE"), ("success", "TIP"), ("note", "IMPORTANT"), ("warning", "WARNING"), ("error", "CAUTION")];

/// An empty comment, which keeps a mark apart from the text beside it.
const SPACER: &str = "<!---->";

pub(crate) fn is_document(value: &Value) -> bool {
    value["type"] == "doc" && value["content"].is_array() && value.get("version").is_some()
}
