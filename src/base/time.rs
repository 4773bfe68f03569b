//! The clock, in seconds since 1970.

use std::time::SystemTime;

/// Seconds since 1970.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs())
}

/// Reads `2h`, `7d` or a day such as `2026-01-31`, as the time in seconds since 1970 from which to count.
pub(crate) fn since(text: &str) -> Result<u64, &'static str> {
    let moment =
        humantime::parse_rfc3339_weak(text).or_else(|_| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")));
    let age = moment.map(|moment| moment.elapsed().unwrap_or_default()).or_else(|_| humantime::parse_duration(text));
    age.map(|age| now().saturating_sub(age.as_secs()))
        .map_err(|_| "write an age such as 30m, 2h or 7d, or a day such as 2026-01-31")
}
