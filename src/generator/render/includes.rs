//! Looks at a template together with the partials that it includes, by scanning their tags as text.
//!
//! Above all, this limits a template's depth and size before Handlebars sees it, since Handlebars' parser and renderer
//! recurse without a limit. Each partial is measured once.

use std::collections::{HashMap, HashSet};

use crate::generator::tree::MAX_FILE_BYTES;

const MAX_DEPTH: usize = 128;
const TOO_DEEP: &str = "blocks and partials nest more than 128 deep";

/// Refuses a template that nests too deep or grows too large. `text_of_partial` finds a partial by its name.
pub(super) fn check<'a>(text: &'a str, text_of_partial: &dyn Fn(&str) -> Option<&'a str>) -> Result<(), &'static str> {
    // Measuring fails at a limit. The extent itself is not needed.
    Measurer { text_of_partial, measured: HashMap::new() }.measure(text, 0)?;
    Ok(())
}

/// How deep a template nests and how long it is, with its partials written out.
#[derive(Clone, Copy)]
struct Extent {
    depth: usize,
    bytes: u64,
}

struct Measurer<'a, 'b> {
    text_of_partial: &'b dyn Fn(&str) -> Option<&'a str>,
    /// The partials that have been measured, by their names.
    measured: HashMap<&'a str, Extent>,
}

impl<'a> Measurer<'a, '_> {
    /// `level` counts the includes that led to `text`. Its limit ends the recursion if partials include each other.
    fn measure(&mut self, text: &'a str, level: usize) -> Result<Extent, &'static str> {
        if level > MAX_DEPTH {
            return Err(TOO_DEEP);
        }
        let mut extent = Extent { depth: 0, bytes: text.len() as u64 };
        let mut blocks = OpenBlocks::default();
        for tag in tags(text) {
            // Each bracket may open a subexpression.
            let mut depth_in_tag = tag.matches('(').count();
            if let Some(partial) = self.partial_in(tag, level)? {
                depth_in_tag += partial.depth + 1;
                extent.bytes += partial.bytes;
            }
            blocks.follow(tag)?;
            extent.depth = extent.depth.max(blocks.depth() + depth_in_tag);
            if extent.depth > MAX_DEPTH {
                return Err(TOO_DEEP);
            }
            if extent.bytes > MAX_FILE_BYTES {
                return Err("with its partials, the template is larger than 256 MB");
            }
        }
        Ok(extent)
    }

    /// Measures the partial that `tag` includes, if it includes one that exists.
    fn partial_in(&mut self, tag: &'a str, level: usize) -> Result<Option<Extent>, &'static str> {
        let Some(name) = partial_name(tag) else { return Ok(None) };
        if name.starts_with('(') {
            return Err("a partial's name must be written out");
        }
        if let Some(extent) = self.measured.get(name) {
            return Ok(Some(*extent));
        }
        let Some(text) = (self.text_of_partial)(name) else { return Ok(None) };
        let extent = self.measure(text, level + 1)?;
        self.measured.insert(name, extent);
        Ok(Some(extent))
    }
}

/// The blocks that are open at a point of a template. Handlebars nests each `else if` inside the branch before it.
#[derive(Default)]
struct OpenBlocks {
    /// How many `else if` the innermost block has had.
    chained: usize,
    /// One entry for each open block, outermost first: the value of `chained` just before that block began.
    chained_outside: Vec<usize>,
}

impl OpenBlocks {
    /// Updates the counts for the next tag of the template.
    fn follow(&mut self, tag: &str) -> Result<(), &'static str> {
        if tag.starts_with("#*") || tag.starts_with('*') {
            return Err("inline partials and decorators are not supported");
        }
        let is_chained_else = tag.strip_prefix("else").is_some_and(|rest| rest.starts_with(char::is_whitespace));
        if tag.starts_with('#') {
            self.chained_outside.push(self.chained);
            self.chained = 0;
        } else if tag.starts_with('/') {
            self.chained = self.chained_outside.pop().unwrap_or(0);
        } else if is_chained_else {
            self.chained += 1;
        }
        Ok(())
    }

    fn depth(&self) -> usize {
        self.chained_outside.len() + self.chained_outside.iter().sum::<usize>() + self.chained
    }
}

/// Whether any tag of the template, or of a partial that it includes, holds the text `wanted`.
pub(super) fn any_tag_contains<'a>(
    text: &'a str,
    wanted: &str,
    text_of_partial: &dyn Fn(&str) -> Option<&'a str>,
) -> bool {
    let mut unread = vec![text];
    let mut included = HashSet::new();
    while let Some(text) = unread.pop() {
        for tag in tags(text) {
            match partial_name(tag) {
                Some(name) => {
                    if included.insert(name) {
                        unread.extend(text_of_partial(name));
                    }
                    // The partial's name may hold a dot too, as `HOST/skill.md` does, so only its parameters count.
                    if tag.split_once(name).is_some_and(|(_, parameters)| parameters.contains(wanted)) {
                        return true;
                    }
                }
                None if tag.contains(wanted) => return true,
                None => {}
            }
        }
    }
    false
}

/// The content of each tag, without leading space, `~` or `{`: `{{~#if a}}` gives `#if a`. A `\{{` is text, and opens
/// no tag.
fn tags(text: &str) -> impl Iterator<Item = &str> {
    let before_each_opening = text.split("{{");
    let after_each_opening = text.split("{{").skip(1);
    before_each_opening.zip(after_each_opening).filter(|(before, _)| !before.ends_with('\\')).map(|(_, after)| {
        let inside = after.split("}}").next().unwrap_or("");
        inside.trim_start_matches(|c: char| c.is_whitespace() || c == '~' || c == '{')
    })
}

/// The name in a tag such as `> name` or `#> name`, without its quotes.
fn partial_name(tag: &str) -> Option<&str> {
    let call = tag.trim_start_matches('#').strip_prefix('>')?;
    let first_word = call.split(|c: char| c.is_whitespace() || c == '~').find(|word| !word.is_empty());
    Some(first_word.unwrap_or("").trim_matches(['"', '\'', '[', ']']))
}
