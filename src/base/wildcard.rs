//! Patterns with `*` and `?`, for words and for paths.

/// Each group multiplies the work.
const MAX_BRACES: usize = 3;

/// Whether all of `text` matches `pattern`, in which `*` stands for any run of characters and `?` for one.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.as_bytes(), text.as_bytes());
    let (mut p, mut t, mut retry) = (0, 0, None);
    while t < text.len() {
        match (pattern.get(p), retry) {
            (Some(b'*'), _) => (p, retry) = (p + 1, Some((p + 1, t + 1))),
            (Some(byte), _) if *byte == b'?' || *byte == text[t] => (p, t) = (p + 1, t + 1),
            (_, Some((after_star, next))) => (p, t, retry) = (after_star, next, Some((after_star, next + 1))),
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(|byte| *byte == b'*')
}

/// Whether `word` matches one of the wildcard patterns in `list`, which white space sets apart.
pub(crate) fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|pattern| wildcard(pattern, word))
}

/// As in `.gitignore`, with `{a,b}`: a pattern with no `/` before its end matches at any depth, and a folder matches all in it.
pub(crate) fn glob(pattern: &str, path: &str) -> bool {
    let braces = pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    if let Some((before, (choices, after))) = braces.filter(|_| pattern.matches('{').count() <= MAX_BRACES) {
        return choices.split(',').any(|choice| glob(&[before, choice.trim(), after].concat(), path));
    }
    let (pattern, names): (_, Vec<_>) = (pattern.trim_end_matches('/'), path.split('/').collect());
    // After each part of the pattern: how many of the names it can have used up.
    let mut reached: Vec<usize> = if pattern.contains('/') { vec![0] } else { (0..names.len()).collect() };
    for part in pattern.trim_start_matches("./").trim_start_matches('/').split('/') {
        reached = match (part, reached.first()) {
            ("**", Some(least)) => (*least..names.len()).collect(),
            _ => reached
                .into_iter()
                .filter(|at| names.get(*at).is_some_and(|name| wildcard(part, name)))
                .map(|at| at + 1)
                .collect(),
        };
    }
    !reached.is_empty()
}
