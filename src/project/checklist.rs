//! A row of a task's `progress.md`, such as `- [x] QA: 12 rows passed`.

/// One row, borrowed from its line.
pub(crate) struct ChecklistRow<'a> {
    pub(crate) is_done: bool,
    /// What follows the box: the row's name and, after a colon, its proof.
    pub(crate) text: &'a str,
}

impl<'a> ChecklistRow<'a> {
    pub(crate) fn parse(line: &'a str) -> Option<Self> {
        let item = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix(['-', '*', '+'])?.trim_start();
        let (mark, text) = item.strip_prefix('[')?.split_once(']')?;
        let is_done = match mark.trim() {
            "" => false,
            "x" | "X" => true,
            _ => return None,
        };
        Some(Self { is_done, text: text.trim() })
    }
}
