//! A store's themes, and which of them may be written to.

use anyhow::Result;
use serde::Deserialize;

use crate::tools::failure::Status;

/// One entry of `shopify theme list`.
#[derive(Deserialize)]
pub(super) struct Theme {
    pub(super) id: u64,
    pub(super) name: String,
    pub(super) role: String,
}

impl Theme {
    fn is_live(&self) -> bool {
        matches!(self.role.to_lowercase().as_str(), "live" | "main")
    }
}

/// Returns the ids of the themes that have this name.
pub(super) fn ids_named(themes: &[Theme], name: &str) -> Vec<u64> {
    themes.iter().filter(|theme| theme.name.trim() == name).map(|theme| theme.id).collect()
}

/// Makes sure that the theme exists and is not live, and that the Shopify CLI cannot take `--theme=ID` for another
/// theme.
pub(super) fn check_writable(themes: &[Theme], id: u64) -> Result<()> {
    let theme = themes.iter().find(|theme| theme.id == id).ok_or_else(|| theme_not_found(id))?;
    if theme.is_live() {
        return Err(live_theme_refused());
    }
    // The CLI matches `--theme=123` against both ids and names, so a theme that is named `123` could be picked instead.
    if let Some(other) = ids_named(themes, &id.to_string()).into_iter().find(|other| *other != id) {
        let hint = format!("theme {other} is named {id}, so the CLI could mistake the two; rename it");
        return Err(Status::Refused.because("ambiguous_name", hint));
    }
    Ok(())
}

pub(super) fn live_theme_refused() -> anyhow::Error {
    Status::Refused.because("live_theme_refused", "that is the store's live theme, which is never written to")
}

pub(super) fn theme_not_found(id: u64) -> anyhow::Error {
    Status::Refused.because("theme_not_found", format!("the store has no theme {id}"))
}
