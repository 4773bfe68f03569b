//! The kinds of file that a template can write. Each built-in template is declared with its format.

/// What a template writes. It decides how the output is tidied and checked, and how that output is read back as
/// `fields` for an author's override of the template.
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
    /// It is left out, because hosts refuse `null`. A template thus needs no condition around an optional member.
    Dropped,
    /// It stays, because the file passes on the author's own values.
    Kept,
    /// It is left out, except inside members of this name, which hold the author's own values.
    KeptOnlyInside(&'static str),
}
