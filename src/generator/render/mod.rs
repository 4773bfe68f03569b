//! Lays documents out through Handlebars, and proves that each still parses.
//!
//! - `registry` holds the templates: those of `built_in`, and a project's overrides and partials.
//! - `includes` and `conditions` check a template before it is used.
//! - `documents` renders a host's files. Each file's values come in a struct that is called its view.
//! - `prose` renders the `*.md.hbs` files of a source.
//! - `finish` tidies the output, and parses it again.

mod built_in;
mod conditions;
mod context;
mod documents;
mod finish;
mod helpers;
mod includes;
mod lenient_json;
mod prose;
mod registry;
mod reports;

pub(crate) use built_in::{BuiltInTemplate, HOST_TEMPLATES, embed_templates};
pub(crate) use registry::{Purpose, Templates};
pub(crate) use reports::{MODELS, PORTABILITY, models, portability};
