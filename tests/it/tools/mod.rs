//! `fnd-tools`, against real git, stand-ins for the Shopify CLI and ffmpeg, and one mock of every service.
//!
//! A test sets up a `project`, tells its `mock_server` what to reply, and checks the `transcript` of each run.

pub(crate) mod mock_server;
mod project;
mod ticket;
pub(crate) mod transcript;

mod admin;
mod downloads;
mod ffmpeg;
mod figma;
mod preview_json;
mod preview_theme;
mod qa_stores;
mod review_state;
mod task;
mod theme_checks;
mod update_check;
mod worktree;
