//! Ticket keys, such as `ABC-123`.

/// Each `ABC-123` in a text, in any case, with its offset.
pub(crate) fn ticket_keys(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices('-').filter_map(move |(dash, _)| {
        let (project, number) =
            (text[..dash].rsplit(|c| !word(c)).next()?, text[dash + 1..].split(|c| !word(c)).next()?);
        let is_key = (2..=10).contains(&project.len())
            && project.starts_with(|c: char| c.is_ascii_alphabetic())
            && (1..=9).contains(&number.len())
            && number.bytes().all(|byte| byte.is_ascii_digit());
        is_key.then(|| (dash - project.len(), &text[dash - project.len()..=dash + number.len()]))
    })
}
