//! The commands about a Shopify theme and its store.
//!
//! `preview` is the command `preview-theme`. It writes themes through `upload` and `branch_json`, and `pin` puts a
//! theme's id into `shopify.theme.toml`. `theme_json` reads and writes one `remote_file`, and `admin_gql` runs one query.
//! These three learn the store from `config`, and reach it through the Shopify `cli` or the `admin` API. `themes` says
//! which theme may be written to, and `read_back` checks that a write took effect.
//!
//! `schema_diff`, `locales` and `json_check` need no store. They look at the theme's files through `source`.

mod admin;
mod admin_gql;
mod branch_json;
mod cli;
mod config;
mod json_check;
mod locales;
mod pin;
mod preview;
mod read_back;
mod remote_file;
mod schema_diff;
mod source;
mod task_theme;
mod theme_folder;
mod theme_json;
mod themes;
mod upload;

pub(super) use admin_gql::AdminGql;
pub(super) use config::CONFIG_FILE;
pub(super) use locales::Locales;
pub(super) use pin::without_pins;
pub(super) use preview::PreviewTheme;
pub(super) use schema_diff::SchemaDiff;
pub(super) use task_theme::{dev_command, print_setup_of_task};
pub(super) use theme_json::ThemeJson;
