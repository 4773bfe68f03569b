//! Text that the grammar cannot parse. A shell runs line 1 before it fails on line 2, and the grammar
//! also trips over some valid scripts, so the text is cut into simple commands and each is tried alone.

use super::{Command, Outcome, Shell};

const KEYWORDS: [&str; 11] = ["if", "then", "else", "elif", "fi", "while", "until", "do", "done", "{", "}"];

#[derive(Default)]
struct Segment {
    text: String,
    piped_to: bool,
    /// The here-document's end marker, whether that is quoted, and its body.
    heredoc: Option<(String, bool, String)>,
}

impl Shell {
    pub(super) fn recover(&mut self, text: &str, stdin: &str) -> Outcome {
        self.script.is_uncertain = true;
        let (mut output, mut last) = (String::new(), String::new());
        for segment in segments(text) {
            let input = match segment.heredoc {
                Some((_, true, body)) => body,
                Some((_, false, body)) => self.expand_text(&body)?,
                None if segment.piped_to => std::mem::take(&mut last),
                None => stdin.to_owned(),
            };
            let mut command = segment.text.trim();
            while let Some((_, rest)) =
                command.split_once(char::is_whitespace).filter(|(word, _)| KEYWORDS.contains(word))
            {
                command = rest.trim_start();
            }
            let tree = self.parse(command)?;
            output += &last;
            last = if tree.root_node().has_error() {
                self.run_words(command, input)?
            } else {
                self.run(tree.root_node(), command, &input)?
            };
        }
        Ok(output + &last)
    }

    /// The last resort: words by quotes and white space alone.
    fn run_words(&mut self, text: &str, stdin: String) -> Outcome {
        let (mut words, mut word, mut quote, mut escaped) = (Vec::new(), String::new(), None, false);
        for c in text.chars() {
            match (quote, c) {
                _ if std::mem::take(&mut escaped) => word.extend((c != '\n').then_some(c)),
                (None | Some('"'), '\\') => escaped = true,
                (None, '"' | '\'') => quote = Some(c),
                (Some(open), _) if c == open => {
                    quote = None;
                    if open == '"' {
                        word = self.expand_text(&word)?;
                    }
                }
                (None, _) if c.is_whitespace() => words.push(std::mem::take(&mut word)),
                _ => word.push(c),
            }
        }
        words.push(word);
        words.retain(|word| !word.is_empty());
        words.insert(0, "env".to_owned());
        self.invoke(Command {
            words,
            env: self.scope.exported.clone(),
            cwd: self.scope.cwd.clone(),
            stdin,
            ..Command::default()
        })
    }
}

/// Cuts at unquoted operators and brackets, and takes here-documents out.
fn segments(text: &str) -> Vec<Segment> {
    let (mut done, mut current): (Vec<Segment>, _) = (Vec::new(), Segment::default());
    let (mut rest, mut line_start, mut previous) = (text, 0, ' ');
    while let Some(c) = rest.chars().next() {
        let next = rest[c.len_utf8()..].chars().next();
        let length = match c {
            '\\' => 1 + next.map_or(0, char::len_utf8),
            '\'' => rest[1..].find('\'').map_or(rest.len(), |end| end + 2),
            '"' => string_length(rest),
            '#' if previous.is_whitespace() => {
                rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
                continue;
            }
            '<' if rest.starts_with("<<<") => 3,
            '<' if next == Some('<') => {
                let (marker, is_quoted, length) = heredoc_marker(rest);
                current.heredoc = Some((marker, is_quoted, String::new()));
                rest = &rest[length..];
                continue;
            }
            '&' if "<>".contains(previous) || next == Some('>') => 1,
            ';' | '&' | '|' | '(' | ')' | '`' | '\n' => {
                let piped_to = c == '|' && previous != '|' && next != Some('|');
                done.push(std::mem::replace(&mut current, Segment { piped_to, ..Segment::default() }));
                (rest, previous) = (&rest[1..], c);
                if c == '\n' {
                    for (marker, _, body) in
                        done[line_start..].iter_mut().filter_map(|segment| segment.heredoc.as_mut())
                    {
                        let (content, length) = heredoc_body(rest, marker);
                        (*body, rest) = (content.to_owned(), &rest[length..]);
                    }
                    line_start = done.len();
                }
                continue;
            }
            _ => c.len_utf8(),
        };
        current.text += &rest[..length];
        (rest, previous) = (&rest[length..], c);
    }
    done.push(current);
    done.retain(|segment| !segment.text.trim().is_empty());
    done
}

/// The length of the double-quoted string at the start of `text`. A here-document inside it may hold any quotes.
fn string_length(text: &str) -> usize {
    let (mut at, mut depth) = (1, 0_usize);
    while let Some(found) = text.get(at..).and_then(|rest| rest.find(['"', '\\', '$', ')', '<'])) {
        at += found;
        let rest = &text[at..];
        at += match rest.as_bytes() {
            [b'"', ..] if depth == 0 => return at + 1,
            [b'\\', ..] => 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            [b'<', b'<', ..] if depth > 0 => {
                let line = rest.find('\n').map_or(rest.len(), |end| end + 1);
                line + heredoc_body(&rest[line..], &heredoc_marker(rest).0).1
            }
            bytes => {
                depth = (depth + usize::from(bytes.starts_with(b"$("))).saturating_sub(usize::from(bytes[0] == b')'));
                1
            }
        };
    }
    text.len()
}

/// Reads `<<-'EOF'`: the marker, whether it is quoted, and the length of it all.
fn heredoc_marker(text: &str) -> (String, bool, usize) {
    let start = text[2..].trim_start_matches('-').trim_start_matches([' ', '\t']);
    let word = start.split(|c: char| c.is_whitespace() || ";&|<>()".contains(c)).next().unwrap_or("");
    let marker = word.replace(['\'', '"', '\\'], "");
    let is_quoted = marker.len() != word.len();
    (marker, is_quoted, text.len() - start.len() + word.len())
}

/// The lines before the marker's, and the length up to the end of the marker's.
fn heredoc_body<'a>(text: &'a str, marker: &str) -> (&'a str, usize) {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        if line.trim_start_matches('\t').trim_end_matches(['\n', ')', '"']) == marker {
            return (&text[..end], end + line.len());
        }
        end += line.len();
    }
    (text, text.len())
}
