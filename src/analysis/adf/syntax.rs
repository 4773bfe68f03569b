//! The Markdown that stands for what only ADF has. Both directions of the conversion must agree on it.

/// A type of panel, and the GitHub alert that stands for it.
pub(super) struct Panel {
    pub(super) panel_type: &'static str,
    pub(super) alert: &'static str,
}

pub(super) const INFO_PANEL: Panel = Panel { panel_type: "info", alert: "NOTE" };

/// The panels, in the order of the alerts in `pulldown_cmark::BlockQuoteKind`.
pub(super) const PANELS: [Panel; 5] = [
    INFO_PANEL,
    Panel { panel_type: "success", alert: "TIP" },
    Panel { panel_type: "note", alert: "IMPORTANT" },
    Panel { panel_type: "warning", alert: "WARNING" },
    Panel { panel_type: "error", alert: "CAUTION" },
];

/// An empty comment, which keeps emphasis apart from the text beside it, as in `**Note:**<!---->x`.
pub(super) const SPACER: &str = "<!---->";

/// A mention is written as the link `[@Name](mention:ACCOUNT_ID)`.
pub(super) const MENTION_SCHEME: &str = "mention:";
/// A status label is written as the link `[Done](status:green)`.
pub(super) const STATUS_SCHEME: &str = "status:";
/// An attachment is written as the image `![alt](jira-media:FILE_ID)`.
pub(super) const MEDIA_SCHEME: &str = "jira-media:";
