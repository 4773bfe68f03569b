//! Numbers, lists and other programs' errors in messages.

/// `1 file`, `2 files`, `3 losses`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with('s') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// `a, b, c and 4 more`.
pub(crate) fn first_of<T: std::fmt::Display>(most: usize, items: &[T]) -> String {
    let named = items.iter().take(most).map(T::to_string).collect::<Vec<_>>().join(", ");
    if items.len() > most { format!("{named} and {} more", items.len() - most) } else { named }
}

/// The line of a program's output that says what went wrong. A stack trace has it in the middle or at the end.
pub(crate) fn gist(output: &str) -> &str {
    let mut lines = output.lines().map(str::trim).filter(|line| !line.is_empty());
    let line = lines.clone().find(|line| line.contains("rror: ")).or_else(|| lines.next()).unwrap_or("");
    &line[..super::text::floor_boundary(line, 400)]
}

/// `1,234,567`.
pub(crate) fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
