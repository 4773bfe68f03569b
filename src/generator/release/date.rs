//! The time of a release. A reproducible build fixes it with `SOURCE_DATE_EPOCH`.

use std::env;

use anyhow::{Context, Result};

use crate::base::time;

/// Returns the day in UTC, as `2026-01-31`.
pub(super) fn today() -> Result<String> {
    Ok(time::day_of(source_date()?.map_or_else(time::now, u64::from)))
}

/// Returns the time that `SOURCE_DATE_EPOCH` asks for, in seconds since 1970, if it is set.
pub(super) fn source_date() -> Result<Option<u32>> {
    let text = env::var("SOURCE_DATE_EPOCH").unwrap_or_default();
    if text.trim().is_empty() {
        return Ok(None);
    }
    let seconds =
        text.trim().parse().with_context(|| format!("SOURCE_DATE_EPOCH is `{text}`, and not seconds since 1970"))?;
    Ok(Some(seconds))
}
