//! Atlassian Document Format (ADF), to Markdown and back.
//!
//! A document is a tree of JSON nodes, which `node` reads. `to_markdown` and `from_markdown` convert one, and agree on
//! the forms in `syntax`. `search` finds the documents and comments in a response of Jira or Confluence.

mod from_markdown;
mod node;
mod search;
mod syntax;
mod to_markdown;

pub(crate) use from_markdown::from_markdown;
pub(crate) use node::is_versioned_document;
pub(crate) use search::{comments_as_markdown, documents_as_markdown};
pub(crate) use to_markdown::to_markdown;
