//! The React code of Figma's `get_design_context`. Nothing is left out: what repeats is stated once.

use indexmap::IndexMap;

use super::log::OPENING;

const NODE_ID: &str = "data-node-id=\"";
const LEGEND: &str = "Figma JSX. class=C1 and style=S1 are defined below, #1:2 is a data-node-id, and \
    `again` repeats the element before it with the listed ids, names and texts in place of its own]\n";
const MAX_DEPTH: usize = 128;

/// `None` for any other text.
pub(super) fn slim(text: &str) -> Option<String> {
    if text.matches(NODE_ID).nth(2).is_none() || !text.contains("className=") {
        return None;
    }
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut body = String::new();
    fold(&lines, 0, &mut body);
    let mut legend = String::new();
    body = state_once(&body, ["className=\"", "\""], "class=C", &mut legend);
    body = state_once(&body, ["style={{", "}"], "style=S", &mut legend);
    let ids = body
        .split(NODE_ID)
        .enumerate()
        .map(|(at, part)| if at == 0 { part.to_owned() } else { format!("#{}", part.replacen('"', "", 1)) });
    Some(format!("{OPENING} {LEGEND}{legend}{}", ids.collect::<String>()))
}

/// Writes the lines without their indentation, and siblings that differ only in their variable parts as one line.
fn fold(mut lines: &[&str], depth: usize, out: &mut String) {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut previous = None;
    while let Some(first) = lines.first() {
        let inner = lines[1..].iter().take_while(|line| depth < MAX_DEPTH && indent(line) > indent(first)).count();
        let is_closed = inner > 0 && lines.get(inner + 1).is_some_and(|line| line.trim_start().starts_with("</"));
        let (element, rest) = lines.split_at(1 + inner + usize::from(is_closed));
        let (skeleton, parts) = split(element);
        if is_closed && previous.as_ref() == Some(&skeleton) {
            *out += &format!("{{/* again: {} */}}\n", serde_json::Value::from(parts));
        } else {
            out.extend([first.trim_start(), "\n"]);
            fold(&element[1..=inner], depth + 1, out);
            out.extend(element[inner + 1..].iter().flat_map(|line| [line.trim_start(), "\n"]));
        }
        (previous, lines) = (Some(skeleton), rest);
    }
}

/// An element without its ids, names, sources and texts, and those in order.
fn split<'a>(element: &[&'a str]) -> (String, Vec<&'a str>) {
    let (mut skeleton, mut parts) = (String::new(), Vec::new());
    for mut rest in element.iter().map(|line| line.trim_start()) {
        let openings = [(NODE_ID, '"'), ("data-name=\"", '"'), ("src={", '}'), (">", '<')];
        if !rest.starts_with('<') {
            parts.push(std::mem::take(&mut rest));
        }
        while let Some((start, end)) = (0..rest.len()).find_map(|at| {
            let (opening, close) =
                openings.iter().find(|(opening, _)| rest.as_bytes()[at..].starts_with(opening.as_bytes()))?;
            let start = at + opening.len();
            Some((start, rest[start..].find(*close).map_or(rest.len(), |length| start + length)))
        }) {
            skeleton += &rest[..start];
            skeleton.extend((end > start).then_some('\0'));
            parts.extend((end > start).then_some(&rest[start..end]));
            rest = &rest[end..];
        }
        skeleton.extend([rest, "\n"]);
    }
    (skeleton, parts)
}

/// Replaces each attribute that occurs twice or more by a name, and defines the name in `legend`.
fn state_once(text: &str, [opening, close]: [&str; 2], name: &str, legend: &mut String) -> String {
    let attribute = |part: &'_ str| {
        let line = part.lines().next()?;
        // A style's object may be followed by a cast, up to a second brace.
        let first = line.find(close)? + 1;
        if close == "}" { Some(first + line[first..].find(close)? + 1) } else { Some(first) }
    };
    let mut counts: IndexMap<&str, usize> = IndexMap::new();
    text.split(opening)
        .skip(1)
        .filter_map(|part| Some(&part[..attribute(part)?]))
        .for_each(|value| *counts.entry(value).or_default() += 1);
    counts.retain(|value, count| *count > 1 && value.len() > 8);
    for (number, value) in counts.keys().enumerate() {
        *legend += &format!("{name}{}: {opening}{value}\n", number + 1);
    }
    let mut parts = text.split(opening);
    let first = parts.next().unwrap_or("").to_owned();
    parts.fold(first, |out, part| {
        match attribute(part).and_then(|end| Some((counts.get_index_of(&part[..end])?, end))) {
            Some((index, end)) => out + name + &(index + 1).to_string() + &part[end..],
            None => out + opening + part,
        }
    })
}
