//! Works out what `echo` and `printf` print.

use std::slice::Iter;

use super::escapes::decode_escapes;
use super::limits::MAX_COMMAND_BYTES;

/// What `echo` prints. Some shells decode escapes even without `-e`, so they are always decoded here.
pub(super) fn echo(arguments: &[String]) -> String {
    let flag_count = arguments.iter().take_while(|word| is_echo_flag(word)).count();
    decode_escapes(&arguments[flag_count..].join(" ")) + "\n"
}

fn is_echo_flag(word: &str) -> bool {
    let Some(letters) = word.strip_prefix('-') else { return false };
    !letters.is_empty() && letters.chars().all(|letter| "neE".contains(letter))
}

/// What `printf` prints. It uses its format again and again until the values are spent.
/// That could make a huge text, so the repeats also stop once the output is longer than a command may be.
pub(super) fn printf(arguments: &[String]) -> String {
    let operands = arguments.strip_prefix(&["--".to_owned()]).unwrap_or(arguments);
    let Some((format, values)) = operands.split_first() else { return String::new() };
    let format = decode_escapes(format);
    let mut values = values.iter();
    let mut output = String::new();
    loop {
        let count_before = values.len();
        fill_format(&format, &mut values, &mut output);
        let are_values_spent = values.len() == 0;
        let format_takes_none = values.len() == count_before;
        if are_values_spent || format_takes_none || output.len() > MAX_COMMAND_BYTES {
            return output;
        }
    }
}

/// Appends `format` to `output` once, with the next value in place of each conversion. Widths are ignored.
fn fill_format(format: &str, values: &mut Iter<'_, String>, output: &mut String) {
    let mut rest = format;
    while let Some((text, after_percent)) = rest.split_once('%') {
        let conversion = after_percent.char_indices().find(|(_, c)| c.is_ascii_alphabetic() || *c == '%');
        let Some((at, letter)) = conversion else { break };
        output.push_str(text);
        match letter {
            '%' => output.push('%'),
            'b' => output.push_str(&decode_escapes(values.next().map_or("", String::as_str))),
            _ => output.push_str(values.next().map_or("", String::as_str)),
        }
        rest = &after_percent[at + 1..];
    }
    output.push_str(rest);
}
