//! Finds the files that a command edits in place.

use super::options::{self, ValueOptions};
use super::script::Command;

// The options that take a value. A `?` after a letter means that the value is optional and attached, as in `-i.bak`.
const SED_OPTIONS: ValueOptions = ValueOptions::short_and_long("efi?", &["expression", "file"]);
const PERL_AND_RUBY_OPTIONS: ValueOptions = ValueOptions::short_and_long("eEi?I?M?m?r?", &["expression", "file"]);
const AWK_OPTIONS: ValueOptions = ValueOptions::short("ifFv");

/// The files that `sed -i` and its like rewrite.
pub(crate) fn edited_in_place(command: &Command) -> Vec<&str> {
    let value_options = match command.program() {
        "awk" | "gawk" => return edited_by_awk(command),
        "yq" => ValueOptions::NONE,
        "sed" | "gsed" => SED_OPTIONS,
        "perl" | "ruby" => PERL_AND_RUBY_OPTIONS,
        _ => return Vec::new(),
    };
    let parsed = options::parse(command.arguments(), value_options);
    if !parsed.has(&["i", "in-place", "inplace"]) {
        return Vec::new();
    }
    // BSD's `-i ''` leaves an empty operand.
    let operands = parsed.operands.iter().copied().filter(|word| !word.is_empty());
    let first_operand_is_script = !parsed.has(&["e", "f", "expression", "file"]);
    if first_operand_is_script { operands.skip(1).collect() } else { operands.collect() }
}

/// GNU awk edits in place with `-i inplace`. Its first operand is its script, unless `-f` names one.
fn edited_by_awk(command: &Command) -> Vec<&str> {
    let parsed = options::parse(command.arguments(), AWK_OPTIONS);
    if parsed.first_value(&["i"]) != Some("inplace") {
        return Vec::new();
    }
    let script_count = if parsed.has(&["f"]) { 0 } else { 1 };
    parsed.operands.into_iter().skip(script_count).collect()
}
