//! Lays documents out through Handlebars, and proves that each still parses.
//!
//! `registry` holds the templates: those of `built_in`, and a project's overrides and partials. `documents` renders a
//! host's files from their views, the structs that hold each file's values, and `prose` renders the `*.md.hbs` files of
//! a source. `finish` tidies and parses the output. `includes` and `conditions` check a template before it is used.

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
