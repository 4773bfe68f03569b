//! Markdown nests more freely than Atlassian's schema, and Jira refuses a whole document for one wrong node.
//! What may not stand where it is becomes something that may.

use anyhow::{Result, ensure};
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use super::PANELS;

/// JSON readers stop at 128 levels, and each of these takes two or more.
const MAX_NESTING: usize = 50;
const INLINE: [&str; 5] = ["text", "hardBreak", "mention", "status", "inlineCard"];
const TICK: &str = "tick";

#[derive(Default)]
struct Builder<'a> {
    /// Each open element, with the nodes in it so far.
    open: Vec<(Tag<'a>, Vec<Value>)>,
    top: Vec<Value>,
    /// Marks from HTML tags.
    tags: Vec<Value>,
    tasks: usize,
}

pub(crate) fn from_markdown(text: &str) -> Result<Value> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_GFM
        | Options::ENABLE_FOOTNOTES;
    let (mut builder, text) = (Builder::default(), text.replace("\r\n", "\n"));
    for event in pulldown_cmark::TextMergeStream::new(Parser::new_ext(&text, options)) {
        let nodes = match event {
            Event::Start(tag) => {
                ensure!(builder.open.len() < MAX_NESTING, "the text nests more than {MAX_NESTING} deep");
                builder.open.push((tag, Vec::new()));
                continue;
            }
            Event::End(end) => builder.close(end),
            Event::Code(code) => builder.text(&code, Some(json!({"type": "code"}))),
            Event::InlineHtml(html) => builder.html(&html),
            Event::Text(text) | Event::Html(text) => builder.text(&text, None),
            Event::FootnoteReference(label) => builder.text(&format!("[^{label}]"), None),
            Event::SoftBreak => builder.text(" ", None),
            Event::HardBreak => vec![json!({"type": "hardBreak"})],
            Event::Rule => vec![json!({"type": "rule"})],
            Event::TaskListMarker(is_done) => vec![json!({"type": TICK, "done": is_done})],
            _ => Vec::new(),
        };
        builder.open.last_mut().map_or(&mut builder.top, |(_, nodes)| nodes).extend(nodes);
    }
    Ok(json!({"version": 1, "type": "doc", "content": as_blocks(builder.top, &[])}))
}

fn node(kind: &str, content: Vec<Value>) -> Value {
    json!({"type": kind, "content": content})
}

fn kind(node: &Value) -> &str {
    node["type"].as_str().unwrap_or("")
}

fn plain_text(nodes: &[Value]) -> String {
    nodes.iter().filter_map(|node| node["text"].as_str()).collect()
}

fn take_content(node: &mut Value) -> Vec<Value> {
    node.get_mut("content").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
}

/// Puts runs of inline nodes into paragraphs, and replaces each block of a `forbidden` kind by its content.
fn as_blocks(nodes: Vec<Value>, forbidden: &[&str]) -> Vec<Value> {
    let mut blocks = Vec::new();
    for run in nodes.chunk_by(|a, b| INLINE.contains(&kind(a)) && INLINE.contains(&kind(b))) {
        let mut first = run[0].clone();
        match kind(&run[0]) {
            inline if INLINE.contains(&inline) => blocks.push(node("paragraph", run.to_vec())),
            "rule" if forbidden.contains(&"rule") => {
                blocks.push(node("paragraph", vec![json!({"type": "text", "text": "---"})]))
            }
            refused if forbidden.contains(&refused) => blocks.extend(as_blocks(take_content(&mut first), forbidden)),
            _ => blocks.push(first),
        }
    }
    blocks
}

/// A container's content, which may not be empty.
fn nested(nodes: Vec<Value>, also_forbidden: &[&str]) -> Vec<Value> {
    let forbidden =
        [&["blockquote", "panel", "table", "tableRow", "tableCell", "tableHeader"], also_forbidden].concat();
    let blocks = as_blocks(nodes, &forbidden);
    if blocks.is_empty() { vec![node("paragraph", Vec::new())] } else { blocks }
}

impl Builder<'_> {
    fn text(&self, text: &str, code: Option<Value>) -> Vec<Value> {
        let own = self.open.iter().filter_map(|(tag, _)| match tag {
            Tag::Strong => Some(json!({"type": "strong"})),
            Tag::Emphasis => Some(json!({"type": "em"})),
            Tag::Strikethrough => Some(json!({"type": "strike"})),
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                Some(json!({"type": "link", "attrs": {"href": format!("mailto:{dest_url}")}}))
            }
            Tag::Link { dest_url, .. } => Some(json!({"type": "link", "attrs": {"href": &**dest_url}})),
            _ => None,
        });
        let mut marks: Vec<Value> = Vec::new();
        // Code takes no other mark than a link.
        for mark in own
            .chain(self.tags.iter().cloned())
            .filter(|mark| code.is_none() || mark["type"] == "link")
            .chain(code.clone())
        {
            marks.extend(marks.iter().all(|other| other["type"] != mark["type"]).then_some(mark));
        }
        let node = if marks.is_empty() {
            json!({"type": "text", "text": text})
        } else {
            json!({"type": "text", "text": text, "marks": marks})
        };
        Vec::from_iter((!text.is_empty()).then_some(node))
    }

    fn html(&mut self, html: &str) -> Vec<Value> {
        match html {
            "<br>" | "<br/>" | "<br />" => return vec![json!({"type": "hardBreak"})],
            super::SPACER => {}
            "<u>" => self.tags.push(json!({"type": "underline"})),
            "<sub>" | "<sup>" => self.tags.push(json!({"type": "subsup", "attrs": {"type": &html[1..4]}})),
            "</u>" | "</sub>" | "</sup>" => drop(self.tags.pop()),
            _ => return self.text(html, None),
        }
        Vec::new()
    }

    fn close(&mut self, end: TagEnd) -> Vec<Value> {
        let Some((tag, mut nodes)) = self.open.pop() else { return Vec::new() };
        if matches!(end, TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell | TagEnd::Item) {
            self.tags.clear();
        }
        let with =
            |kind, attrs: Value, content: Vec<Value>| vec![json!({"type": kind, "attrs": attrs, "content": content})];
        let is_in = |wanted: fn(&Tag<'_>) -> bool| self.open.iter().any(|(tag, _)| wanted(tag));
        match tag {
            Tag::Paragraph | Tag::HtmlBlock => {
                let tick = nodes.first().is_some_and(|first| kind(first) == TICK).then(|| nodes.remove(0));
                tick.into_iter().chain(as_blocks(nodes, &[])).collect()
            }
            Tag::Heading { level, .. } => with("heading", json!({"level": level as u8}), nodes),
            Tag::BlockQuote(None) => {
                vec![node("blockquote", nested(nodes, &["heading", "rule", "taskList", "taskItem"]))]
            }
            Tag::BlockQuote(Some(alert)) => {
                with("panel", json!({"panelType": PANELS[alert as usize].0}), nested(nodes, &[]))
            }
            Tag::CodeBlock(style) => {
                let language =
                    if let CodeBlockKind::Fenced(info) = &style { info.split_whitespace().next() } else { None };
                let code = plain_text(&nodes);
                let attrs = language.map_or(json!({}), |language| json!({"language": language}));
                with("codeBlock", attrs, self.text(code.strip_suffix('\n').unwrap_or(&code), None))
            }
            // Atlassian has no footnotes, so they stay as they were typed.
            Tag::FootnoteDefinition(label) => {
                let first = nodes.first_mut().filter(|first| kind(first) == "paragraph");
                if let Some(content) = first.and_then(|first| first["content"].as_array_mut()) {
                    content.splice(..0, self.text(&format!("[^{label}]: "), None));
                }
                nodes
            }
            Tag::Item => vec![node("listItem", nodes)],
            Tag::List(start) => vec![self.list(start, nodes)],
            Tag::Table(_) => vec![node("table", nodes)],
            // An empty header is how a table without one is written.
            Tag::TableHead if nodes.iter().all(|cell| cell["content"][0]["content"] == json!([])) => Vec::new(),
            Tag::TableHead | Tag::TableRow => vec![node("tableRow", nodes)],
            Tag::TableCell => with(
                if is_in(|tag| *tag == Tag::TableHead) { "tableHeader" } else { "tableCell" },
                json!({}),
                nested(nodes, &[]),
            ),
            Tag::Link { link_type: LinkType::Autolink, dest_url, .. } => {
                vec![json!({"type": "inlineCard", "attrs": {"url": &*dest_url}})]
            }
            Tag::Link { dest_url, .. } => match dest_url.split_once(':') {
                Some(("mention", id)) => {
                    vec![json!({"type": "mention", "attrs": {"id": id, "text": plain_text(&nodes)}})]
                }
                Some(("status", color)) => {
                    vec![json!({"type": "status", "attrs": {"text": plain_text(&nodes), "color": color}})]
                }
                _ => nodes,
            },
            Tag::Image { dest_url, .. } if is_in(|tag| matches!(tag, Tag::Heading { .. })) => {
                vec![json!({"type": "inlineCard", "attrs": {"url": &*dest_url}})]
            }
            Tag::Image { dest_url, .. } => {
                let attrs = match dest_url.strip_prefix("jira-media:") {
                    Some(id) => json!({"type": "file", "id": id, "collection": "", "alt": plain_text(&nodes)}),
                    None => json!({"type": "external", "url": &*dest_url, "alt": plain_text(&nodes)}),
                };
                let mut media = json!({"type": "media", "attrs": attrs});
                if let Some((Tag::Link { dest_url, .. }, _)) = self.open.last() {
                    media["marks"] = json!([{"type": "link", "attrs": {"href": &**dest_url}}]);
                }
                with("mediaSingle", json!({"layout": "center"}), vec![media])
            }
            _ => nodes,
        }
    }

    /// A task holds one line of text, and further tasks. A list with anything else keeps its ticks as text.
    fn list(&mut self, start: Option<u64>, mut items: Vec<Value>) -> Value {
        let split = |item: &mut Value| {
            let mut nodes = take_content(item);
            let tick = nodes.first().is_some_and(|first| kind(first) == TICK).then(|| nodes.remove(0)["done"] == true);
            (tick, nested(nodes, &["heading", "rule"]))
        };
        let items: Vec<_> = items.iter_mut().map(split).collect();
        let is_task = |(tick, blocks): &(Option<bool>, Vec<Value>)| {
            tick.is_some()
                && kind(&blocks[0]) == "paragraph"
                && blocks[1..].iter().all(|block| kind(block) == "taskList")
        };
        let (are_tasks, mut content) = (items.iter().all(is_task), Vec::new());
        let mut id = || {
            self.tasks += 1;
            format!("task-{}", self.tasks)
        };
        for (tick, mut blocks) in items {
            if kind(&blocks[0]) != "paragraph" {
                blocks.insert(0, node("paragraph", Vec::new()));
            }
            let mut line = take_content(&mut blocks[0]);
            if are_tasks {
                let state = if tick == Some(true) { "DONE" } else { "TODO" };
                blocks[0] = json!({"type": "taskItem", "attrs": {"localId": id(), "state": state}, "content": line});
                content.extend(blocks);
            } else {
                line.splice(
                    0..0,
                    tick.map(|is_done| json!({"type": "text", "text": if is_done { "[x] " } else { "[ ] " }})),
                );
                blocks[0] = node("paragraph", line);
                content.push(node("listItem", blocks));
            }
        }
        match start {
            _ if are_tasks => json!({"type": "taskList", "attrs": {"localId": id()}, "content": content}),
            Some(order) => json!({"type": "orderedList", "attrs": {"order": order}, "content": content}),
            None => node("bulletList", content),
        }
    }
}
