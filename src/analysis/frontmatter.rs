//! The frontmatter of a project's Markdown files, such as lessons: keys with a text or a list of texts.

use std::collections::BTreeMap;

use granit_parser::{Event, Parser, ScalarStyle, ScanError};
use serde_json::Value;

/// The line above and below the frontmatter.
const DELIMITER: &str = "---";
/// YAML's ways to write that a key has no value.
const NULLS: [&str; 3] = ["~", "null", "Null"];

/// Each key with its texts. A single text is a list of one, and a nested map is passed over.
#[derive(Default)]
pub(crate) struct Frontmatter(BTreeMap<String, Vec<String>>);

impl Frontmatter {
    /// Splits a file into its frontmatter and its body. A file without frontmatter has no keys.
    pub(crate) fn split(text: &str) -> Result<(Self, &str), String> {
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| line.trim_end() == DELIMITER) else {
            return Ok((Self::default(), text));
        };
        let mut end = opening.len();
        for line in lines {
            if line.trim_end() == DELIMITER {
                return Ok((Self::read_leniently(&text[opening.len()..end])?, &text[end + line.len()..]));
            }
            end += line.len();
        }
        Err("the frontmatter has no closing `---`".to_owned())
    }

    pub(crate) fn values(&self, key: &str) -> &[String] {
        self.0.get(key).map(Vec::as_slice).unwrap_or_default()
    }

    pub(crate) fn first(&self, key: &str) -> Option<&str> {
        self.values(key).first().map(String::as_str)
    }

    /// People write `title: Cart: keep it open`, which is not YAML. So a second try quotes such values.
    fn read_leniently(yaml: &str) -> Result<Self, String> {
        // `title:Cart` alone is YAML, but it is a text and has no key.
        if let Ok(frontmatter) = Self::read(yaml)
            && !frontmatter.0.is_empty()
        {
            return Ok(frontmatter);
        }
        Self::read(&quote_plain_values(yaml)).map_err(|error| {
            // The YAML starts below the opening line.
            format!("line {} is not YAML: {}", error.marker().line() + 1, error.info())
        })
    }

    fn read(yaml: &str) -> Result<Self, ScanError> {
        let mut reader = Reader::default();
        for step in Parser::new_from_str(yaml) {
            reader.take(step?.0);
        }
        Ok(reader.read_so_far)
    }
}

/// Gathers the keys of the top map from the parser's events.
#[derive(Default)]
struct Reader {
    read_so_far: Frontmatter,
    /// The key whose value is being read.
    key: Option<String>,
    open_maps: usize,
    open_lists: usize,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::MappingStart { .. } => self.open_maps += 1,
            Event::SequenceStart { .. } => self.open_lists += 1,
            Event::MappingEnd { .. } => {
                self.open_maps -= 1;
                self.end_value();
            }
            Event::SequenceEnd { .. } => {
                self.open_lists -= 1;
                self.end_value();
            }
            Event::Alias { .. } => self.end_value(),
            Event::Scalar { value, style, .. } if self.open_maps == 1 => {
                let is_null = matches!(style, ScalarStyle::Plain { .. }) && NULLS.contains(&&*value);
                self.take_text(if is_null { "" } else { value.trim() });
            }
            _ => {}
        }
    }

    fn take_text(&mut self, text: &str) {
        let Some(key) = &self.key else {
            self.read_so_far.0.remove(text);
            self.key = Some(text.to_owned());
            return;
        };
        if !text.is_empty() {
            self.read_so_far.0.entry(key.clone()).or_default().push(text.to_owned());
        }
        self.end_value();
    }

    /// A value that has ended is the key's whole value, unless it is inside a list or a nested map.
    fn end_value(&mut self) {
        if self.open_maps == 1 && self.open_lists == 0 {
            self.key = None;
        }
    }
}

/// Puts in quotes each value that is not YAML on its own line, and that opens no list of several lines.
fn quote_plain_values(yaml: &str) -> String {
    let mut repaired = String::new();
    for line in yaml.lines() {
        let is_top_level = !line.starts_with([' ', '\t', '-']);
        match line.split_once(':') {
            Some((key, value)) if is_top_level && !opens_list(value) && needs_quotes(line, value) => {
                repaired += &format!("{key}: {}", Value::from(value.trim()));
            }
            _ => repaired += line,
        }
        repaired.push('\n');
    }
    repaired
}

fn opens_list(value: &str) -> bool {
    value.trim_start().starts_with('[') && !value.contains(']')
}

fn needs_quotes(line: &str, value: &str) -> bool {
    let lacks_space_after_colon = value.starts_with(|c: char| !c.is_whitespace());
    lacks_space_after_colon || Frontmatter::read(line).is_err()
}
