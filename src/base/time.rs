//! The clock, and the ways in which people name a past time. Times are in seconds since 1970.

use std::time::{Duration, SystemTime};

use super::words::count;

pub(crate) const MINUTE: u64 = 60;
pub(crate) const HOUR: u64 = 60 * MINUTE;
pub(crate) const DAY: u64 = 24 * HOUR;
/// The end of the year 9999. A damaged file may hold any number.
const LAST_PRINTABLE_SECOND: u64 = 253_402_300_799;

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

/// The day of a time, in UTC, as `2026-01-31`.
pub(crate) fn day_of(seconds: u64) -> String {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.min(LAST_PRINTABLE_SECOND));
    humantime::format_rfc3339_seconds(time).to_string()[.."YYYY-MM-DD".len()].to_owned()
}

/// How long ago a time was, in its largest unit, as `3 hours ago`.
pub(crate) fn ago(seconds: u64) -> String {
    let age = now().saturating_sub(seconds);
    let unit = [(DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")].into_iter().find(|(length, _)| age >= *length);
    match unit {
        Some((length, name)) => format!("{} ago", count((age / length) as usize, name)),
        None => "just now".to_owned(),
    }
}

/// Reads a length of time such as `7d`, in seconds.
pub(crate) fn parse_interval(text: &str) -> Option<u64> {
    humantime::parse_duration(text).ok().map(|interval| interval.as_secs())
}

/// Reads a date in UTC, with or without a time of day.
pub(crate) fn parse_moment(text: &str) -> Option<u64> {
    let time = parse_date(text).or_else(|| parse_date(&format!("{text}:00")))?;
    Some(time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs())
}
