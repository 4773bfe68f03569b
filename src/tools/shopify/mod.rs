//! The commands that talk to a Shopify store.
//!
//! `preview` is the command `preview-theme`. It writes themes through `upload`, and `pin` puts a theme's id into
//! `shopify.theme.toml`. `theme_json` reads and writes one `remote_file`, and `admin_gql` runs one query.
//!
//! All three commands learn the store from `config`, and reach the store through the Shopify `cli` or the `admin` API.
//! `themes` says which theme may be written to, and `read_back` checks that a write took effect.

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
