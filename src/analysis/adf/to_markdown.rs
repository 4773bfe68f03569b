//! What Markdown has no form for keeps its text. A node with no text is named in brackets.

use std::time::{Duration, SystemTime};

use serde_json::Value;

use super::PANELS;

pub(crate) fn to_markdown(document: &Value) -> String {
    blocks(document, "\n\n")
}

fn children(node: &Value) -> &[Value] {
    node["content"].as_array().map_or(&[], Vec::as_slice)
}

fn attribute<'a>(node: &'a Value, name: &str) -> &'a str {
    node["attrs"][name].as_str().unwrap_or("")
}

fn blocks(node: &Value, gap: &str) -> String {
    children(node).iter().map(block).filter(|text| !text.is_empty()).collect::<Vec<_>>().join(gap)
}

/// `first` goes before the first line, and `rest` before the others.
fn prefixed(text: &str, first: &str, rest: &str) -> String {
    let lines = text
        .split('\n')
        .enumerate()
        .map(|(at, line)| [if at == 0 { first } else { rest }, line].concat().trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

fn block(node: &Value) -> String {
    match node["type"].as_str().unwrap_or("") {
        "paragraph" | "caption" => inlines(node),
        "heading" => format!(
            "{} {}",
            "#".repeat(node["attrs"]["level"].as_u64().unwrap_or(1).clamp(1, 6) as usize),
            inlines(node).replace("\\\n", "<br>")
        ),
        "bulletList" | "orderedList" | "taskList" | "decisionList" => list(node),
        "blockquote" => prefixed(&blocks(node, "\n\n"), "> ", "> "),
        "panel" => {
            let alert = PANELS.iter().find(|(kind, _)| *kind == attribute(node, "panelType")).unwrap_or(&PANELS[0]).1;
            prefixed(&format!("[!{alert}]\n{}", blocks(node, "\n\n")), "> ", "> ")
        }
        "codeBlock" => {
            let code: String = children(node).iter().filter_map(|text| text["text"].as_str()).collect();
            let fence = backticks(&code, 3);
            format!("{fence}{}\n{code}\n{fence}", attribute(node, "language"))
        }
        "rule" => "---".to_owned(),
        "table" => table(node),
        "expand" | "nestedExpand" if !attribute(node, "title").is_empty() => {
            format!("**{}**\n\n{}", escaped(attribute(node, "title")), blocks(node, "\n\n"))
        }
        _ if !children(node).is_empty() => blocks(node, "\n\n"),
        _ => inline(node),
    }
}

fn list(node: &Value) -> String {
    let start = node["attrs"]["order"].as_u64().unwrap_or(1).min(999_999);
    let item = |(number, item): (u64, &Value)| {
        let bullet = if node["type"] == "orderedList" { format!("{number}. ") } else { "- ".to_owned() };
        let tick = if attribute(item, "state") == "DONE" { "[x] " } else { "[ ] " };
        let text = match item["type"].as_str().unwrap_or("") {
            // A nested task list stands beside its item, not in it.
            "taskList" => return prefixed(&list(item), "  ", "  "),
            "taskItem" => format!("{tick}{}", inlines(item)),
            "blockTaskItem" => format!("{tick}{}", blocks(item, "\n\n")),
            "decisionItem" => format!("Decision: {}", inlines(item)),
            _ => blocks(
                item,
                if children(item)
                    .iter()
                    .skip(1)
                    .all(|child| child["type"] == "bulletList" || child["type"] == "orderedList")
                {
                    "\n"
                } else {
                    "\n\n"
                },
            ),
        };
        prefixed(&text, &bullet, &" ".repeat(bullet.len()))
    };
    (start..).zip(children(node)).map(item).collect::<Vec<_>>().join("\n")
}

fn table(node: &Value) -> String {
    let span = |cell: &Value, name: &str| cell["attrs"][name].as_u64().unwrap_or(1).clamp(1, 64) as usize;
    // For each column, how many more rows a cell above still covers.
    let (mut rows, mut covered): (Vec<Vec<String>>, Vec<usize>) = Default::default();
    for source in children(node) {
        let mut row = Vec::new();
        for cell in children(source) {
            while covered.get(row.len()).is_some_and(|rows| *rows > 0) {
                row.push(String::new());
            }
            let columns = row.len()..row.len() + span(cell, "colspan");
            row.push(blocks(cell, "\n").replace("\\\n", "\n").replace('\n', "<br>").replace('|', "\\|"));
            row.resize(columns.end, String::new());
            covered.resize(covered.len().max(columns.end), 0);
            covered[columns].fill(span(cell, "rowspan"));
        }
        covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        rows.push(row);
    }
    let width = covered.len();
    // Markdown needs a header row.
    if children(node).first().is_none_or(|row| children(row).iter().any(|cell| cell["type"] != "tableHeader")) {
        rows.insert(0, Vec::new());
    }
    rows[0].resize(width, String::new());
    rows.insert(1, vec!["---".to_owned(); width]);
    rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}

/// Between punctuation and a letter, as in `**Note:**x`, Markdown takes a mark for plain text. `inwards` starts at the mark.
fn hides_mark(inwards: impl Iterator<Item = char>, outside: Option<char>) -> bool {
    let mut inwards = inwards.peekable();
    let marks = std::iter::from_fn(|| inwards.next_if(|c| "*~".contains(*c))).count();
    marks > 0
        && outside.is_some_and(char::is_alphanumeric)
        && inwards.next().is_some_and(|c| !c.is_alphanumeric() && c != '\\')
}

fn inlines(node: &Value) -> String {
    // Editors split a run of equally marked text at will, and `**a****b**` does not parse.
    let runs = children(node).chunk_by(|a, b| a["type"] == "text" && b["type"] == "text" && a["marks"] == b["marks"]);
    let text: String = runs
        .map(|run| match run[0]["type"] == "text" {
            true => marked(&run.iter().filter_map(|node| node["text"].as_str()).collect::<String>(), &run[0]["marks"]),
            false => inline(&run[0]),
        })
        .fold(String::new(), |text, run| {
            let is_glued =
                hides_mark(text.chars().rev(), run.chars().next()) || hides_mark(run.chars(), text.chars().last());
            text + if is_glued { super::SPACER } else { "" } + &run
        });
    text.trim_end_matches("\\\n").split('\n').map(without_block_syntax).collect::<Vec<_>>().join("\n")
}

/// Escapes what would start a heading, list or quote.
fn without_block_syntax(line: &str) -> String {
    let line = line.trim_start();
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    let opens = if digits.is_empty() {
        rest.starts_with(['#', '>', '-', '+', '='])
    } else {
        rest.starts_with(". ") || rest.starts_with(") ")
    };
    if opens { format!("{digits}\\{rest}") } else { line.to_owned() }
}

fn inline(node: &Value) -> String {
    let first =
        |names: &[&str]| names.iter().map(|name| attribute(node, name)).find(|text| !text.is_empty()).unwrap_or("");
    match node["type"].as_str().unwrap_or("") {
        "text" => marked(node["text"].as_str().unwrap_or(""), &node["marks"]),
        "hardBreak" => "\\\n".to_owned(),
        "mention" => link(
            &format!("@{}", escaped(first(&["text", "id"]).trim_start_matches('@'))),
            &format!("mention:{}", first(&["id"])),
        ),
        "status" => link(&escaped(first(&["text"])), &format!("status:{}", first(&["color"]))),
        "emoji" | "placeholder" => escaped(first(&["text", "shortName"])),
        "date" => {
            // The formatter refuses years past 9999.
            let millis = first(&["timestamp"])
                .parse()
                .ok()
                .or(node["attrs"]["timestamp"].as_u64())
                .filter(|millis| *millis < 250_000_000_000_000);
            let day = |millis| {
                humantime::format_rfc3339(SystemTime::UNIX_EPOCH + Duration::from_millis(millis)).to_string()[..10]
                    .to_owned()
            };
            millis.map_or_else(|| first(&["timestamp"]).to_owned(), day)
        }
        "inlineCard" | "blockCard" | "embedCard" if !first(&["url"]).is_empty() => format!("<{}>", first(&["url"])),
        "media" | "mediaInline" => {
            let target = if first(&["url"]).is_empty() {
                format!("jira-media:{}", first(&["id"]))
            } else {
                first(&["url"]).to_owned()
            };
            format!("!{}", link(&escaped(first(&["alt"])), &target))
        }
        "tableCell" | "tableHeader" | "listItem" | "layoutColumn" => String::new(),
        other => escaped(&format!("[{}]", format!("{other} {}", first(&["text", "extensionKey"])).trim())),
    }
}

fn marked(text: &str, marks: &Value) -> String {
    let marks = marks.as_array().map_or(&[][..], Vec::as_slice);
    // Emphasis cannot start or end with a space.
    let core = text.trim();
    let Some((before, after)) = text.split_once(core).filter(|_| !core.is_empty()) else {
        return text.replace('\n', "\\\n");
    };
    let mut core = if marks.iter().any(|mark| mark["type"] == "code") {
        let (fence, pad) = (backticks(core, 1), if core.contains('`') { " " } else { "" });
        format!("{fence}{pad}{core}{pad}{fence}")
    } else {
        escaped(core)
    };
    for mark in marks {
        core = match (mark["type"].as_str().unwrap_or(""), attribute(mark, "type")) {
            ("strong", _) => format!("**{core}**"),
            ("em", _) => format!("*{core}*"),
            ("strike", _) => format!("~~{core}~~"),
            ("underline", _) => format!("<u>{core}</u>"),
            ("subsup", tag @ ("sub" | "sup")) => format!("<{tag}>{core}</{tag}>"),
            ("link", _) => link(&core, attribute(mark, "href")),
            _ => core,
        };
    }
    [before, &core, after].concat()
}

fn link(label: &str, target: &str) -> String {
    if target.contains([' ', '(', ')']) { format!("[{label}](<{target}>)") } else { format!("[{label}]({target})") }
}

fn escaped(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    let mut out = String::new();
    for (at, c) in characters.iter().enumerate() {
        let is_word = |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphanumeric());
        let is_special = match c {
            '_' => !(is_word(at.checked_sub(1)) && is_word(Some(at + 1))),
            '&' => characters[at + 1..].iter().take(10).take_while(|c| !c.is_whitespace()).any(|c| *c == ';'),
            _ => "\\`*[]<~\n".contains(*c),
        };
        out.extend(is_special.then_some('\\').into_iter().chain([*c]));
    }
    out
}

/// A fence longer than any run of backticks in `code`.
fn backticks(code: &str, least: usize) -> String {
    "`".repeat(code.split(|c| c != '`').map(|run| run.len() + 1).max().unwrap_or(1).max(least))
}
