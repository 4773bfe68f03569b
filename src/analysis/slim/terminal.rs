//! Turns what a program wrote for a terminal into the text that the terminal would end up showing.

const ESCAPE: char = '\x1b';
const BELL: char = '\x07';

/// The lines of `text`, without colours and links, and without what a carriage return has written over.
pub(super) fn shown_lines(text: &str) -> Vec<String> {
    text.lines().map(|line| without_escapes(line.trim_end_matches('\r').rsplit('\r').next().unwrap_or(line))).collect()
}

fn without_escapes(line: &str) -> String {
    let mut pieces = line.split(ESCAPE);
    let mut plain = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        plain += if let Some(sequence) = piece.strip_prefix('[') {
            sequence.split_once(|c: char| c.is_ascii_alphabetic()).map_or("", |(_, rest)| rest)
        } else if piece.starts_with(']') {
            // A link's address ends at a bell, or at the next escape.
            piece.split_once(BELL).map_or("", |(_, rest)| rest)
        } else {
            piece.strip_prefix('\\').unwrap_or(piece)
        };
    }
    plain
}
