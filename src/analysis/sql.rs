//! Says what SQL statements would destroy.
//!
//! The text is cut into tokens, and each statement is judged by its first words, so that any dialect will do.
//! Comments, strings and quoted names are data, and never count.

/// Only this many temporary tables are remembered, which bounds the work for each statement.
const MAX_TEMPORARY_TABLES: usize = 16;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// The verbs that are looked for inside a statement that runs another.
const HARMFUL_VERBS: [&str; 4] = ["DELETE", "UPDATE", "DROP", "TRUNCATE"];
/// The words that start a clause which narrows a statement to some of the rows.
const NARROWING_WORDS: [&str; 4] = ["WHERE", "LIMIT", "JOIN", "TOP"];
/// After `DROP` or `RENAME`, these name a part of a table that holds no data.
const PARTS_WITHOUT_DATA: [&str; 10] =
    ["NOT", "DEFAULT", "CONSTRAINT", "INDEX", "KEY", "FOREIGN", "PRIMARY", "CHECK", "IDENTITY", "EXPRESSION"];
/// After these words, `TYPE` is the name of a column and no keyword, as in `ADD COLUMN type text`.
const WORDS_BEFORE_COLUMN_NAME: [&str; 6] = ["ADD", "COLUMN", "ALTER", "EXISTS", "(", ","];
/// The statements before which MySQL commits, so that a later `ROLLBACK` undoes nothing.
const VERBS_THAT_COMMIT: [&str; 7] = ["COMMIT", "END", "CREATE", "ALTER", "DROP", "TRUNCATE", "RENAME"];
/// A condition with one of these, and without `=`, picks a range of rows.
const RANGE_WORDS: [&str; 5] = ["<", ">", "BETWEEN", "LIKE", "ILIKE"];

/// What the statements in `text` destroy, in their order. A transaction that is rolled back destroys nothing.
pub(crate) fn harms(text: &str) -> Vec<Harm> {
    let tokens = tokenize(text);
    let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
    let temporary_tables = temporary_tables(&tokens);
    let mut harms = Vec::new();
    // While a transaction is open, this is how many harms came before it.
    let mut harms_before_transaction = None;
    for statement in tokens.split(|token| *token == ";") {
        if opens_transaction(statement) {
            harms_before_transaction = Some(harms.len());
        } else if let ["ROLLBACK"] | ["ROLLBACK", "TRANSACTION" | "TRAN" | "WORK"] = statement {
            harms.truncate(harms_before_transaction.take().unwrap_or(harms.len()));
        } else if statement.first().is_some_and(|verb| VERBS_THAT_COMMIT.contains(verb)) {
            harms_before_transaction = None;
        }
        if !targets_one_of(statement, &temporary_tables) {
            harms.extend(harm_of_statement(statement));
        }
    }
    harms
}

/// The worst that any statement in `text` does, or `None` if all are harmless.
pub(crate) fn worst_harm(text: &str) -> Option<Harm> {
    harms(text).into_iter().max()
}

/// A `BEGIN` with a statement after it opens a block of code, and no transaction.
fn opens_transaction(statement: &[&str]) -> bool {
    match statement {
        ["BEGIN"] | ["START", "TRANSACTION", ..] => true,
        ["BEGIN", word, ..] => ["TRANSACTION", "TRAN", "WORK", "ISOLATION", "IMMEDIATE", "EXCLUSIVE"].contains(word),
        _ => false,
    }
}

/// What a statement destroys. Harms are ordered by their severity first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Harm {
    pub(crate) severity: Severity,
    /// What the statement does, in words that go into a message.
    pub(crate) description: &'static str,
}

/// How bad a harm is, from the least to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// Code that uses the old name or type stops working.
    BreaksCode,
    /// Some of the data is lost.
    LosesData,
    /// A whole table or more is lost.
    LosesTable,
}

impl Harm {
    const DROPS_TABLE: Self = Self::new(Severity::LosesTable, "drops a table or a database");
    const EMPTIES_TABLE: Self = Self::new(Severity::LosesTable, "empties a table");
    const DELETES_ALL_ROWS: Self = Self::new(Severity::LosesTable, "deletes every row of a table");
    const DELETES_RANGE: Self = Self::new(Severity::LosesData, "deletes a range of rows");
    const UPDATES_ALL_ROWS: Self = Self::new(Severity::LosesData, "changes every row of a table");
    const DROPS_DEPENDENTS: Self = Self::new(Severity::LosesData, "drops an object with what depends on it");
    const DROPS_COLUMN: Self = Self::new(Severity::LosesData, "drops a column");
    const RENAMES_TABLE: Self = Self::new(Severity::BreaksCode, "renames a table");
    const RENAMES_TABLE_OR_COLUMN: Self = Self::new(Severity::BreaksCode, "renames a table or a column");
    const CHANGES_TYPE: Self = Self::new(Severity::BreaksCode, "changes a column's type");

    const fn new(severity: Severity, description: &'static str) -> Self {
        Self { severity, description }
    }
}

/// The names of the temporary tables that the text itself creates. To drop or empty one of these loses nothing.
fn temporary_tables<'a>(tokens: &[&'a str]) -> Vec<&'a str> {
    let names = tokens.windows(3).filter_map(|words| match words {
        ["TEMP" | "TEMPORARY", "TABLE", name] => Some(*name),
        _ => None,
    });
    names.take(MAX_TEMPORARY_TABLES).collect()
}

/// Whether the statement is just a verb, `TABLE` and one of `tables`.
fn targets_one_of(statement: &[&str], tables: &[&str]) -> bool {
    matches!(statement, [_, "TABLE", name] if tables.contains(name))
}

fn harm_of_statement(words: &[&str]) -> Option<Harm> {
    match words {
        ["DROP", "TABLE" | "DATABASE" | "SCHEMA" | "KEYSPACE" | "OWNED", _, ..] => Some(Harm::DROPS_TABLE),
        // `TRUNCATE(x, 2)` is the function that shortens a number.
        ["TRUNCATE", name, ..] if *name != "(" => Some(Harm::EMPTIES_TABLE),
        ["DELETE", _, ..] if affects_every_row(words) => Some(Harm::DELETES_ALL_ROWS),
        ["DELETE", _, ..] if affects_a_range(words) => Some(Harm::DELETES_RANGE),
        ["UPDATE", ..] if words.contains(&"SET") && affects_every_row(words) => Some(Harm::UPDATES_ALL_ROWS),
        ["DROP", ..] if drops_dependents(words) => Some(Harm::DROPS_DEPENDENTS),
        ["ALTER", "TABLE", rest @ ..] => harm_of_alter_table(rest),
        ["RENAME", "TABLE", ..] => Some(Harm::RENAMES_TABLE),
        // These keywords run another statement, as in `WITH old AS (...) DELETE FROM t`.
        ["WITH" | "BEGIN" | "DO" | "IF", rest @ ..] | ["EXPLAIN", "ANALYZE", rest @ ..] => {
            harm_of_statement(inner_statement(rest)?)
        }
        _ => None,
    }
}

/// Whether a `DROP` may take more than the object that it names: it cascades, or it drops a user or a role.
fn drops_dependents(words: &[&str]) -> bool {
    words.iter().any(|word| matches!(*word, "CASCADE" | "USER" | "ROLE"))
}

/// The words from the first harmful verb on. The `UPDATE` of an upsert starts no statement.
fn inner_statement<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    for (at, word) in words.iter().enumerate() {
        let is_upsert = *word == "UPDATE" && matches!(words[..at], [.., "DO" | "KEY"]);
        if HARMFUL_VERBS.contains(word) && !is_upsert {
            return Some(&words[at..]);
        }
    }
    None
}

/// The worst of the changes that follow `ALTER TABLE`.
fn harm_of_alter_table(words: &[&str]) -> Option<Harm> {
    let mut worst = None;
    for (at, pair) in words.windows(2).enumerate() {
        // The word after `ADD` or `COLUMN` is a column's name even if it reads like a keyword, as in `ADD change int`.
        // Such a name is judged only when `TYPE` follows it, as in `ALTER COLUMN price TYPE int`.
        let is_column_name = matches!(words[..at], [.., "ADD" | "COLUMN"]);
        let is_followed_by_type = pair[1] == "TYPE";
        if !is_column_name || is_followed_by_type {
            worst = worst.max(harm_of_alteration(pair));
        }
    }
    worst
}

/// Judges two neighbouring words of an `ALTER TABLE`.
fn harm_of_alteration(pair: &[&str]) -> Option<Harm> {
    match pair {
        ["DROP", part] if !PARTS_WITHOUT_DATA.contains(part) => Some(Harm::DROPS_COLUMN),
        ["RENAME", part] if !PARTS_WITHOUT_DATA.contains(part) => Some(Harm::RENAMES_TABLE_OR_COLUMN),
        [before, "TYPE"] if !WORDS_BEFORE_COLUMN_NAME.contains(before) => Some(Harm::CHANGES_TYPE),
        ["MODIFY" | "CHANGE", _] => Some(Harm::CHANGES_TYPE),
        _ => None,
    }
}

/// Whether the statement has no condition of its own, or one that is always true.
fn affects_every_row(words: &[&str]) -> bool {
    let clauses = narrowing_clauses(words);
    let condition = clauses.split(|word| *word == "RETURNING").next().unwrap_or(&[]);
    match condition {
        [] | ["WHERE", "TRUE" | "1"] => true,
        ["WHERE", left, "=", right] => left == right,
        _ => false,
    }
}

/// Whether the statement picks its rows only by comparing, as in `WHERE created < '2024-01-01'`.
fn affects_a_range(words: &[&str]) -> bool {
    let clauses = narrowing_clauses(words);
    let has_equality = clauses.windows(2).any(|pair| pair[1] == "=" && !matches!(pair[0], "<" | ">" | "!"));
    clauses.iter().any(|word| RANGE_WORDS.contains(word)) && !has_equality && !clauses.contains(&"LIMIT")
}

/// The words from the statement's first narrowing clause to its end. The clause of a subquery does not count.
fn narrowing_clauses<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let mut open_brackets = 0_usize;
    let mut start = None;
    let mut end = words.len();
    for (at, word) in words.iter().enumerate() {
        match *word {
            "(" => open_brackets += 1,
            ")" if open_brackets > 0 => open_brackets -= 1,
            // The statement stands in brackets, as in `WITH gone AS (DELETE FROM t)`, and ends here.
            ")" => {
                end = at;
                break;
            }
            _ => {}
        }
        if start.is_none() && open_brackets == 0 && NARROWING_WORDS.contains(word) {
            start = Some(at);
        }
    }
    &words[start.unwrap_or(end)..end]
}

/// Cuts the text into words, which are put in capitals, and single signs. Comments and white space are left out.
fn tokenize(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (sign, after_sign) = rest.split_at(first.len_utf8());
        if let Some(comment) = rest.strip_prefix("--") {
            rest = skip_past(comment, "\n");
        } else if let Some(comment) = rest.strip_prefix("/*") {
            rest = skip_past(comment, "*/");
        } else if first == '\\' {
            // A client's own command, such as psql's `\c`, ends with its line.
            tokens.push(";".to_owned());
            rest = skip_past(after_sign, "\n");
        } else if matches!(first, '\'' | '"' | '`') {
            // A quoted text becomes a numbered placeholder such as `'7`, so it equals no keyword and no other token.
            tokens.push(format!("'{}", tokens.len()));
            rest = skip_past(after_sign, sign);
        } else if is_word_character(first) {
            let after_word = rest.trim_start_matches(is_word_character);
            tokens.push(rest[..rest.len() - after_word.len()].to_uppercase());
            rest = after_word;
        } else {
            if !first.is_whitespace() && first != BYTE_ORDER_MARK {
                tokens.push(sign.to_owned());
            }
            rest = after_sign;
        }
    }
    tokens
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// What follows the first `end` in `text`. It is empty if there is no `end`.
fn skip_past<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, after)| after)
}
