//! What one Markdown page cites, and the anchors that others can cite in it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex_lite::Regex;

/// A sentence with one of these speaks of a file that the reader makes, or of one that is gone.
const NOT_OURS: &str = r"(?i)\b(e\.g\.|example|such as|like|create[sd]?|creating|generate[sd]?|your|new|would|will|no longer|removed|deleted|renamed|moved|formerly|previously|was|were)\b";

static SAYS_NOT_OURS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(NOT_OURS).ok());
static HTML_ATTRIBUTE: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"\s(href|src|id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))"#).ok());

#[derive(Default)]
pub(super) struct Page {
    pub(super) citations: Vec<Citation>,
    pub(super) anchors: HashSet<String>,
}

pub(super) struct Citation {
    pub(super) line: usize,
    pub(super) form: Form,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Link,
    /// Code within a sentence. `is_example` says that the sentence need not be about this project as it is.
    Span {
        is_example: bool,
    },
    /// A line of a code block.
    BlockLine,
}

impl Page {
    pub(super) fn parse(markdown: &str) -> Self {
        let mut page = Self::default();
        let line_ends: Vec<_> = markdown.match_indices('\n').map(|(offset, _)| offset).collect();
        let lines: Vec<_> = markdown.lines().collect();
        let mut heading = None;
        let mut heading_counts = HashMap::new();
        let mut is_in_block = false;
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_HEADING_ATTRIBUTES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, range) in Parser::new_ext(markdown, options).into_offset_iter() {
            let line = line_ends.partition_point(|end| *end < range.start) + 1;
            if let (Some(title), Event::Text(text) | Event::Code(text)) = (&mut heading, &event) {
                *title += &**text;
            }
            match event {
                Event::Start(Tag::Heading { id, .. }) => {
                    page.anchors.extend(id.map(|id| id.to_lowercase()));
                    heading = Some(String::new());
                }
                Event::End(TagEnd::Heading(_)) => {
                    page.add_heading(&heading.take().unwrap_or_default(), &mut heading_counts)
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.cite(line, Form::Link, &dest_url)
                }
                Event::Start(Tag::CodeBlock(_)) => is_in_block = true,
                Event::End(TagEnd::CodeBlock) => is_in_block = false,
                Event::Text(code) if is_in_block => {
                    code.lines().zip(line..).for_each(|(text, line)| page.cite(line, Form::BlockLine, text));
                }
                Event::Code(code) => {
                    let sentence = lines.get(line - 1).unwrap_or(&"").replace(&*code, "");
                    let is_example = SAYS_NOT_OURS.as_ref().is_some_and(|words| words.is_match(&sentence));
                    page.cite(line, Form::Span { is_example }, &code);
                }
                Event::Html(html) | Event::InlineHtml(html) => page.add_html(line, &html),
                _ => {}
            }
        }
        page
    }

    /// Whether the page's own example of a manifest has a script of this name, as in `lint:` or `"lint": "…"`.
    pub(super) fn defines_script(&self, name: &str) -> bool {
        let mut lines = self.citations.iter().filter(|citation| citation.form == Form::BlockLine);
        lines.any(|line| {
            let after_name = line.text.trim_start_matches(['"', '@']).strip_prefix(name);
            after_name.is_some_and(|rest| rest.starts_with([':', ' ', '"']) && rest.contains(':'))
        })
    }

    fn cite(&mut self, line: usize, form: Form, text: &str) {
        self.citations.push(Citation { line, form, text: text.trim().to_owned() });
    }

    /// GitHub drops a heading's punctuation, and numbers the second heading of one text.
    fn add_heading(&mut self, title: &str, counts: &mut HashMap<String, usize>) {
        let kept = title.trim().chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        let anchor = kept.collect::<String>().replace(' ', "-").to_lowercase();
        let earlier = counts.entry(anchor.clone()).or_default();
        self.anchors.insert(if *earlier == 0 { anchor } else { format!("{anchor}-{earlier}") });
        *earlier += 1;
    }

    fn add_html(&mut self, line: usize, html: &str) {
        for attribute in HTML_ATTRIBUTE.iter().flat_map(|pattern| pattern.captures_iter(html)) {
            // The value has double quotes, single ones or none.
            let value = attribute.iter().flatten().last().map_or("", |value| value.as_str());
            match &attribute[1] {
                "id" | "name" => _ = self.anchors.insert(value.to_lowercase()),
                _ if html.trim_start().starts_with("<!--") => {}
                _ => self.cite(line, Form::Link, value),
            }
        }
    }
}
