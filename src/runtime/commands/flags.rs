//! Flags that may stand anywhere among a command's arguments.

/// Removes every `flag` from `arguments`, and returns whether there was one.
pub(super) fn take_flag(arguments: &mut Vec<&str>, flag: &str) -> bool {
    let is_given = arguments.contains(&flag);
    arguments.retain(|argument| *argument != flag);
    is_given
}
