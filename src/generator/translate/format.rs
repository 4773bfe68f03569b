//! The kinds of file that a template can write. A host names one for each of its templates.

/// What a template writes. It decides how the output is tidied and checked, and what an override gets as `fields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// The template may end every member with a comma. Its output is then rewritten as strict, indented JSON.
    Json(Nulls),
    Toml,
    Yaml,
    /// Markdown that opens with YAML between two `---` lines.
    Frontmatter,
    /// A script that holds one JSON value, right after the text `json_after`. That value is treated like a JSON file.
    Script {
        json_after: &'static str,
        nulls: Nulls,
    },
    /// Text that is written with the executable bit.
    Executable,
    Text,
}

/// What becomes of a member whose value is null when JSON is tidied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nulls {
    /// It is left out, so a template needs no condition around an optional member. Hosts refuse `null`.
    Dropped,
    /// It stays, because the file passes on the author's own values.
    Kept,
    /// It is left out, except inside members of this name, which hold the author's own values.
    KeptOnlyInside(&'static str),
}
