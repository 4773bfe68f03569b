//! Builds an Atlassian (ADF) document from Markdown. A mark is ADF's word for a text's formatting, such as bold.
//!
//! The parser's events open and close elements, and an element that closes becomes nodes in its parent element.
//! `build` makes single nodes, `nesting` keeps each where ADF's schema allows it, and `list` makes lists and tasks.

mod build;
mod list;
mod nesting;

use anyhow::{Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream};
use serde_json::{Value, json};

use self::build::{container, container_with_attrs, inline_card, leaf, link_mark, text_node};
use self::list::{TaskIds, checkbox, take_checkbox};
use self::nesting::{as_blocks, nested_blocks};
use super::node::{kind, plain_text};
use super::syntax::{MEDIA_SCHEME, MENTION_SCHEME, PANELS, SPACER, STATUS_SCHEME};

/// JSON readers stop at 128 levels, and each level of Markdown takes two or more levels of JSON.
const MAX_NESTING: usize = 50;
/// The colours that a status may have.
const STATUS_COLORS: [&str; 6] = ["neutral", "purple", "blue", "red", "yellow", "green"];
/// For a place that forbids no kind of block by itself.
const NO_FORBIDDEN_KINDS: &[&str] = &[];
/// What a quote may not hold. `nested_blocks` also forbids quotes, panels and tables.
const FORBIDDEN_IN_QUOTE: [&str; 4] = ["heading", "rule", "taskList", "taskItem"];

pub(crate) fn from_markdown(markdown: &str) -> Result<Value> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM
        | Options::ENABLE_FOOTNOTES;
    let markdown = markdown.replace("\r\n", "\n");
    let mut builder = Builder::default();
    for event in TextMergeStream::new(Parser::new_ext(&markdown, options)) {
        builder.read(event)?;
    }
    Ok(json!({"version": 1, "type": "doc", "content": as_blocks(&builder.top_level, NO_FORBIDDEN_KINDS)}))
}

/// The document as far as it has been read.
#[derive(Default)]
struct Builder<'a> {
    top_level: Vec<Value>,
    /// The elements that have not closed yet, outermost first.
    open: Vec<OpenElement<'a>>,
    /// The marks of the HTML tags that have not closed yet, such as `<u>`.
    html_marks: Vec<Value>,
    task_ids: TaskIds,
}

/// An element of the Markdown, with the nodes in it so far.
struct OpenElement<'a> {
    tag: Tag<'a>,
    nodes: Vec<Value>,
}

impl<'a> Builder<'a> {
    fn read(&mut self, event: Event<'a>) -> Result<()> {
        match event {
            Event::Start(tag) => {
                ensure!(self.open.len() < MAX_NESTING, "the text nests more than {MAX_NESTING} deep");
                self.open.push(OpenElement { tag, nodes: Vec::new() });
            }
            Event::End(end) => self.close(end),
            Event::Code(code) => self.add(self.code_span(&code)),
            Event::InlineHtml(html) => self.read_html_tag(&html),
            Event::Text(text) | Event::Html(text) => self.add(self.text(&text)),
            Event::FootnoteReference(label) => self.add(self.text(&format!("[^{label}]"))),
            Event::SoftBreak => self.add(self.text(" ")),
            Event::HardBreak => self.add([leaf("hardBreak")]),
            Event::Rule => self.add([leaf("rule")]),
            Event::TaskListMarker(is_done) => self.add([checkbox(is_done)]),
            _ => {}
        }
        Ok(())
    }

    /// Adds nodes to the innermost open element.
    fn add(&mut self, nodes: impl IntoIterator<Item = Value>) {
        match self.open.last_mut() {
            Some(element) => element.nodes.extend(nodes),
            None => self.top_level.extend(nodes),
        }
    }

    /// Reads the tags that stand for a node or a mark. Any other stays as text.
    fn read_html_tag(&mut self, html: &str) {
        match html {
            // An empty comment, which `to_markdown` writes only to keep emphasis apart from the text beside it.
            SPACER => {}
            "<br>" | "<br/>" | "<br />" => self.add([leaf("hardBreak")]),
            "<u>" => self.html_marks.push(json!({"type": "underline"})),
            "<sub>" => self.html_marks.push(json!({"type": "subsup", "attrs": {"type": "sub"}})),
            "<sup>" => self.html_marks.push(json!({"type": "subsup", "attrs": {"type": "sup"}})),
            "</u>" | "</sub>" | "</sup>" => {
                self.html_marks.pop();
            }
            _ => self.add(self.text(html)),
        }
    }

    /// A text node with the marks that are in force, unless the text is empty.
    fn text(&self, text: &str) -> Option<Value> {
        text_node(text, self.marks_in_force())
    }

    /// A text node that is marked as code. The only mark that the schema allows together with `code` is a link.
    fn code_span(&self, code: &str) -> Option<Value> {
        let mut marks = self.marks_in_force();
        marks.retain(|mark| kind(mark) == "link");
        marks.push(json!({"type": "code"}));
        text_node(code, marks)
    }

    /// The marks of the open elements and HTML tags. Of several marks of one type, only the first counts.
    fn marks_in_force(&self) -> Vec<Value> {
        let markdown_marks = self.open.iter().filter_map(|element| mark_of(&element.tag));
        let mut marks: Vec<Value> = Vec::new();
        for mark in markdown_marks.chain(self.html_marks.iter().cloned()) {
            if !marks.iter().any(|earlier| kind(earlier) == kind(&mark)) {
                marks.push(mark);
            }
        }
        marks
    }

    /// Closes the innermost element, and adds what it becomes to its parent.
    fn close(&mut self, end: TagEnd) {
        let Some(element) = self.open.pop() else { return };
        // An HTML tag that is never closed ends with its block.
        if matches!(end, TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell | TagEnd::Item) {
            self.html_marks.clear();
        }
        let nodes = self.convert(element);
        self.add(nodes);
    }

    /// The nodes that a closed element becomes.
    fn convert(&mut self, OpenElement { tag, nodes }: OpenElement<'_>) -> Vec<Value> {
        let node = match tag {
            Tag::Paragraph | Tag::HtmlBlock => {
                return with_checkbox_first(nodes, |line| as_blocks(&line, NO_FORBIDDEN_KINDS));
            }
            Tag::Heading { level, .. } => {
                return with_checkbox_first(nodes, |line| {
                    vec![container_with_attrs("heading", json!({"level": level as u8}), line)]
                });
            }
            Tag::BlockQuote(None) => container("blockquote", nested_blocks(&nodes, &FORBIDDEN_IN_QUOTE)),
            Tag::BlockQuote(Some(alert)) => {
                let attrs = json!({"panelType": PANELS[alert as usize].panel_type});
                container_with_attrs("panel", attrs, nested_blocks(&nodes, NO_FORBIDDEN_KINDS))
            }
            Tag::CodeBlock(style) => self.code_block(&style, &nodes),
            Tag::FootnoteDefinition(label) => return self.footnote(&label, nodes),
            Tag::Item => container("listItem", nodes),
            Tag::List(start) => list::list(start, nodes, &mut self.task_ids),
            Tag::Table(_) if nodes.is_empty() => return Vec::new(),
            Tag::Table(_) => container("table", nodes),
            // Markdown needs a header row, so an empty header row means that the table has no header.
            Tag::TableHead if nodes.iter().all(is_empty_cell) => return Vec::new(),
            Tag::TableHead | Tag::TableRow => container("tableRow", nodes),
            Tag::TableCell => self.table_cell(&nodes),
            Tag::Link { link_type: LinkType::Autolink, dest_url, .. } => inline_card(&dest_url),
            Tag::Link { dest_url, .. } => return link(&dest_url, nodes),
            Tag::Image { dest_url, .. } if dest_url.is_empty() || &*dest_url == MEDIA_SCHEME => return nodes,
            Tag::Image { dest_url, .. } => self.image(&dest_url, &plain_text(&nodes)),
            // Emphasis and its like are already marks on the text.
            _ => return nodes,
        };
        vec![node]
    }

    fn code_block(&self, style: &CodeBlockKind<'_>, nodes: &[Value]) -> Value {
        let mut attrs = json!({});
        if let CodeBlockKind::Fenced(info) = style
            && let Some(language) = info.split_whitespace().next()
        {
            attrs["language"] = language.into();
        }
        let code = plain_text(nodes);
        let text = self.text(code.strip_suffix('\n').unwrap_or(&code));
        container_with_attrs("codeBlock", attrs, Vec::from_iter(text))
    }

    /// Atlassian has no footnotes, so a definition stays as it was typed, with its label before its text.
    fn footnote(&self, label: &str, mut blocks: Vec<Value>) -> Vec<Value> {
        if let Some(first) = blocks.first_mut()
            && kind(first) == "paragraph"
            && let Some(content) = first["content"].as_array_mut()
            && let Some(label) = self.text(&format!("[^{label}]: "))
        {
            content.insert(0, label);
        }
        blocks
    }

    fn table_cell(&self, nodes: &[Value]) -> Value {
        let is_in_header = self.open.iter().any(|element| element.tag == Tag::TableHead);
        let cell_kind = if is_in_header { "tableHeader" } else { "tableCell" };
        container_with_attrs(cell_kind, json!({}), nested_blocks(nodes, NO_FORBIDDEN_KINDS))
    }

    /// In ADF an image is a block, which a heading cannot hold. In a heading, the image becomes a link card.
    fn image(&self, url: &str, alt: &str) -> Value {
        if self.open.iter().any(|element| matches!(element.tag, Tag::Heading { .. })) {
            return inline_card(url);
        }
        let attrs = match url.strip_prefix(MEDIA_SCHEME) {
            Some(id) => json!({"type": "file", "id": id, "collection": "", "alt": alt}),
            None => json!({"type": "external", "url": url, "alt": alt}),
        };
        let mut media = json!({"type": "media", "attrs": attrs});
        if let Some(OpenElement { tag: Tag::Link { dest_url, .. }, .. }) = self.open.last() {
            media["marks"] = json!([link_mark(dest_url)]);
        }
        container_with_attrs("mediaSingle", json!({"layout": "center"}), vec![media])
    }
}

/// The mark that an element puts on the text in it.
fn mark_of(tag: &Tag<'_>) -> Option<Value> {
    match tag {
        Tag::Strong => Some(json!({"type": "strong"})),
        Tag::Emphasis => Some(json!({"type": "em"})),
        Tag::Strikethrough => Some(json!({"type": "strike"})),
        Tag::Link { link_type: LinkType::Email, dest_url, .. } => Some(link_mark(&format!("mailto:{dest_url}"))),
        Tag::Link { dest_url, .. } => Some(link_mark(dest_url)),
        _ => None,
    }
}

/// Makes blocks of the content of a paragraph or a heading. A task's checkbox stays first and outside the blocks, where
/// `list` looks for it.
fn with_checkbox_first(mut nodes: Vec<Value>, into_blocks: impl FnOnce(Vec<Value>) -> Vec<Value>) -> Vec<Value> {
    let mut blocks = Vec::from_iter(take_checkbox(&mut nodes));
    blocks.extend(into_blocks(nodes));
    blocks
}

/// Whether a cell's first block has no content.
fn is_empty_cell(cell: &Value) -> bool {
    cell["content"][0]["content"].as_array().is_some_and(Vec::is_empty)
}

/// A link to `mention:ID` or `status:COLOUR` becomes a node of that type. Any other link is just its `label`, whose
/// text already has the link as a mark.
fn link(url: &str, label: Vec<Value>) -> Vec<Value> {
    if let Some(id) = url.strip_prefix(MENTION_SCHEME) {
        vec![json!({"type": "mention", "attrs": {"id": id, "text": plain_text(&label)}})]
    } else if let Some(color) = url.strip_prefix(STATUS_SCHEME) {
        Vec::from_iter(status(&plain_text(&label), color))
    } else {
        label
    }
}

/// A status must have a text, and one of a few colours.
fn status(text: &str, color: &str) -> Option<Value> {
    if text.is_empty() {
        return None;
    }
    let color = STATUS_COLORS.into_iter().find(|known| known.eq_ignore_ascii_case(color)).unwrap_or("neutral");
    Some(json!({"type": "status", "attrs": {"text": text, "color": color}}))
}
