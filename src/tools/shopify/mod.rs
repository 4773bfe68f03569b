//! The runners that talk to a store.
//!
//! `preview` is `preview-theme`, which writes themes through `upload` and edits the config through `pin`.
//! `theme_json` reads and writes one `remote_file`, and `admin_gql` runs one query. All of them learn the store from
//! `config`, and reach it through the Shopify `cli` or the `admin` API. `themes` says which theme may be written to,
//! and `read_back` checks that a write has landed.

mod admin;
mod admin_gql;
mod cli;
mod config;
mod pin;
mod preview;
mod read_back;
mod remote_file;
mod theme_folder;
mod theme_json;
mod themes;
mod upload;

pub(super) use admin_gql::AdminGql;
pub(super) use config::CONFIG_FILE;
pub(super) use pin::without_pins;
pub(super) use preview::PreviewTheme;
pub(super) use theme_json::ThemeJson;
