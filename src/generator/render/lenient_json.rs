//! Reads JSON in which a comma may follow the last member or element, so that a template needs no comma logic.
//!
//! A number that serde_json printed reads back as exactly the same value, so printing it again gives the same digits.

use serde_json::Value;

use crate::generator::model::Object;

/// Twice the depth that is allowed in a plugin's source files, since a template puts the author's values inside its own
/// objects.
const MAX_DEPTH: usize = 256;

/// Reads the value that `text` starts with, and returns it with the text after it.
pub(super) fn read(text: &str) -> Option<(Value, &str)> {
    let mut reader = Reader { rest: text };
    let value = reader.value(0)?;
    Some((value, reader.rest))
}

/// Each of its methods returns `None` for text that is not such JSON.
struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_DEPTH {
            None
        } else if self.skip('{') {
            self.object(depth + 1)
        } else if self.skip('[') {
            self.array(depth + 1)
        } else {
            self.scalar()
        }
    }

    /// If a key occurs twice, it keeps its first position and gets its last value.
    fn object(&mut self, depth: usize) -> Option<Value> {
        let mut members = Object::new();
        while !self.skip('}') {
            let Value::String(key) = self.scalar()? else { return None };
            if !self.skip(':') {
                return None;
            }
            members.insert(key, self.value(depth)?);
            self.end_of_item('}')?;
        }
        Some(members.into())
    }

    fn array(&mut self, depth: usize) -> Option<Value> {
        let mut elements = Vec::new();
        while !self.skip(']') {
            elements.push(self.value(depth)?);
            self.end_of_item(']')?;
        }
        Some(elements.into())
    }

    /// A member or an element is followed by a comma or by the `closing` bracket.
    fn end_of_item(&mut self, closing: char) -> Option<()> {
        (self.skip(',') || self.rest.starts_with(closing)).then_some(())
    }

    fn scalar(&mut self) -> Option<Value> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Value>();
        let value = values.next()?.ok()?;
        let (spelling, rest) = self.rest.split_at(values.byte_offset());
        self.rest = rest;
        if value.is_f64() {
            // serde_json's own reading of a long fraction can be off in the last digit.
            return spelling.parse::<f64>().ok().map(Value::from);
        }
        Some(value)
    }

    /// Moves past any white space, and then past `sign` if that comes next. Tells whether it did come.
    fn skip(&mut self, sign: char) -> bool {
        self.rest = self.rest.trim_ascii_start();
        let Some(rest) = self.rest.strip_prefix(sign) else { return false };
        self.rest = rest;
        true
    }
}
