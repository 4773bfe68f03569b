//! Finds the files that a command edits in place.

use super::options::{self, ValueOptions};
use super::script::Command;

// The options that take a value. A `?` after a letter means that the value is optional and attached, as in `-i.bak`.
const SED_OPTIONS: ValueOptions = ValueOptions::short_and_long("efi?", &["expression", "file"]);
const PERL_AND_RUBY_OPTIONS: ValueOptions = ValueOptions::short_and_long("eEi?I?M?m?r?", &["expression", "file"]);

/// The files that `sed -i` and its like rewrite.
pub(crate) fn edited_in_place(command: &Command) -> Vec<&str> {
    let value_options = match command.program() {
        "sed" | "gsed" => SED_OPTIONS,
        "perl" | "ruby" => PERL_AND_RUBY_OPTIONS,
        _ => return Vec::new(),
    };
    let parsed = options::parse(command.arguments(), value_options);
    if !parsed.has(&["i", "in-place"]) {
        return Vec::new();
    }
    // BSD's `-i ''` leaves an empty operand.
    let operands = parsed.operands.iter().copied().filter(|word| !word.is_empty());
    let first_operand_is_script = !parsed.has(&["e", "f", "expression", "file"]);
    if first_operand_is_script { operands.skip(1).collect() } else { operands.collect() }
}
