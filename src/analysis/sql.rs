//! What SQL statements would destroy. Comments, strings and quoted names are data.

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Harm {
    /// Code that uses the old name or type stops working.
    Breaks,
    /// Some of the data goes.
    Part,
    /// A whole table or more goes.
    Whole,
}

/// The worst that the text does, and that in words.
pub(crate) fn harm(text: &str) -> Option<(Harm, &'static str)> {
    let tokens = tokens(text);
    let temporary: Vec<_> = tokens
        .windows(3)
        .filter(|words| ["TEMP", "TEMPORARY"].contains(&words[0].as_str()) && words[1] == "TABLE")
        .map(|words| &words[2])
        .take(16)
        .collect();
    tokens
        .split(|token| token == ";")
        .filter(|statement| !matches!(statement, [_, table, name] if table == "TABLE" && temporary.contains(&name)))
        .filter_map(|statement| judge(&statement.iter().map(String::as_str).collect::<Vec<_>>()))
        .max()
}

fn judge(words: &[&str]) -> Option<(Harm, &'static str)> {
    match words {
        ["DROP", "TABLE" | "DATABASE" | "SCHEMA" | "KEYSPACE" | "OWNED", _, ..] => {
            Some((Harm::Whole, "drops a table or a database"))
        }
        ["TRUNCATE", name, ..] if *name != "(" => Some((Harm::Whole, "empties a table")),
        ["DELETE", _, ..] if is_unbounded(words) => Some((Harm::Whole, "deletes every row of a table")),
        ["UPDATE", ..] if words.contains(&"SET") && is_unbounded(words) => {
            Some((Harm::Part, "changes every row of a table"))
        }
        ["DROP", ..] if words.contains(&"CASCADE") || words.contains(&"USER") || words.contains(&"ROLE") => {
            Some((Harm::Part, "drops an object with what depends on it"))
        }
        ["ALTER", "TABLE", rest @ ..] => {
            // After these comes a column's name, whatever it reads like. A `TYPE` after that name still counts.
            let is_name = |at: usize| at > 0 && ["ADD", "COLUMN"].contains(&rest[at - 1]) && rest[at + 1] != "TYPE";
            rest.windows(2).enumerate().filter(|(at, _)| !is_name(*at)).filter_map(|(_, pair)| alteration(pair)).max()
        }
        ["RENAME", "TABLE", ..] => Some((Harm::Breaks, "renames a table")),
        // These run the statement that is inside or after them.
        ["WITH" | "BEGIN" | "DO" | "IF", rest @ ..] | ["EXPLAIN", "ANALYZE", rest @ ..] => {
            let is_upsert = |at: usize| at > 0 && rest[at] == "UPDATE" && ["DO", "KEY"].contains(&rest[at - 1]);
            let start = (0..rest.len())
                .find(|at| ["DELETE", "UPDATE", "DROP", "TRUNCATE"].contains(&rest[*at]) && !is_upsert(*at))?;
            judge(&rest[start..])
        }
        _ => None,
    }
}

fn alteration(pair: &[&str]) -> Option<(Harm, &'static str)> {
    let keeps_data =
        ["NOT", "DEFAULT", "CONSTRAINT", "INDEX", "KEY", "FOREIGN", "PRIMARY", "CHECK", "IDENTITY", "EXPRESSION"];
    match pair {
        ["DROP", what] if !keeps_data.contains(what) => Some((Harm::Part, "drops a column")),
        ["RENAME", what] if !keeps_data.contains(what) => Some((Harm::Breaks, "renames a table or a column")),
        [before, "TYPE"] if !["ADD", "COLUMN", "ALTER", "EXISTS", "(", ","].contains(before) => {
            Some((Harm::Breaks, "changes a column's type"))
        }
        ["MODIFY" | "CHANGE", _] => Some((Harm::Breaks, "changes a column's type")),
        _ => None,
    }
}

/// Whether no condition of the statement's own narrows it.
fn is_unbounded(words: &[&str]) -> bool {
    let mut depth = 0;
    let own = words.iter().copied().map_while(|word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        (depth >= 0).then_some((word, depth))
    });
    let condition: Vec<_> = own
        .skip_while(|(word, depth)| *depth > 0 || !["WHERE", "LIMIT", "JOIN", "TOP"].contains(word))
        .map(|(word, _)| word)
        .collect();
    match condition.split(|word| *word == "RETURNING").next().unwrap_or(&[]) {
        [] | ["WHERE", "TRUE" | "1"] => true,
        ["WHERE", left, "=", right] => left == right,
        _ => false,
    }
}

/// Words in capitals and single signs. A quoted text is one token, equal to no other.
fn tokens(mut rest: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    let is_word = |c: char| c.is_alphanumeric() || "_.".contains(c);
    while let Some(first) = rest.chars().next() {
        let past = |open: usize, close: &str| rest[open..].find(close).map_or(rest.len(), |at| open + at + close.len());
        let (length, token) = match first {
            '-' if rest.starts_with("--") => (past(2, "\n"), None),
            '/' if rest.starts_with("/*") => (past(2, "*/"), None),
            // A client's own command, such as psql's `\c`, ends with its line.
            '\\' => (past(1, "\n"), Some(";".to_owned())),
            '\'' | '"' | '`' => (past(1, &rest[..1]), Some(format!("'{}", tokens.len()))),
            _ if is_word(first) => {
                rest.split(|c| !is_word(c)).next().map_or((1, None), |word| (word.len(), Some(word.to_uppercase())))
            }
            _ => (first.len_utf8(), (!first.is_whitespace() && first != '\u{feff}').then(|| first.to_string())),
        };
        tokens.extend(token);
        rest = &rest[length..];
    }
    tokens
}
