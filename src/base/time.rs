//! The clock, and the ways in which people name a past time. Times are in seconds since 1970.

use std::time::{Duration, SystemTime};

/// The present time, in seconds since 1970.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

/// The past time that `text` names, in seconds since 1970: `2h` is two hours ago, and `2026-01-31` that day's start.
pub(crate) fn since(text: &str) -> Result<u64, &'static str> {
    let age = parse_age(text).ok_or("write an age such as 30m, 2h or 7d, or a day such as 2026-01-31")?;
    Ok(now().saturating_sub(age.as_secs()))
}

/// Reads an age such as `2h`, or works out the age of a date. A date in the future has the age zero.
fn parse_age(text: &str) -> Option<Duration> {
    match parse_date(text) {
        Some(date) => Some(date.elapsed().unwrap_or_default()),
        None => humantime::parse_duration(text).ok(),
    }
}

/// Reads a date with a time of day, or a date alone as its midnight.
fn parse_date(text: &str) -> Option<SystemTime> {
    humantime::parse_rfc3339_weak(text).or_else(|_| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00"))).ok()
}
