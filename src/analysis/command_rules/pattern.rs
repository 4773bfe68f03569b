//! Matches a command against a pattern such as `kubectl|oc delete ns --all`.
//!
//! A pattern's first word is the program. A word that starts with `-` is an option, which may stand anywhere. The other
//! words are the operands with which the command must start. Any word may be choices set apart by `|`.

use crate::analysis::shell::Command;
use crate::analysis::shell::git::GitCommand;
use crate::base::wildcard::wildcard;

/// Stands for any number of operands.
const ANY_OPERANDS: &str = "**";
/// A longer word with one dash is taken for a long option, such as `-destroy`, and not for letters such as `-rf`.
const MAX_CLUSTER_LETTERS: usize = 4;

/// A command, in the parts that patterns look at.
pub(super) struct CommandLine<'a> {
    program: &'a str,
    arguments: Vec<String>,
}

impl<'a> CommandLine<'a> {
    pub(super) fn of(command: &'a Command) -> Self {
        // Git's words are known better than others': its global options are taken off, and its long ones spelled out.
        let arguments = match GitCommand::of(command) {
            Some(git) => [vec![git.verb], git.arguments].concat(),
            None => command.arguments().to_vec(),
        };
        Self { program: command.program_without_version(), arguments }
    }

    /// Whether the command matches a pattern that starts with its program.
    pub(super) fn matches(&self, pattern: &str) -> bool {
        let pattern = pattern.trim();
        let (programs, arguments) = pattern.split_once(char::is_whitespace).unwrap_or((pattern, ""));
        is_one_of(programs, self.program) && self.arguments_match(arguments)
    }

    /// Whether the arguments match a pattern that has no program.
    pub(super) fn arguments_match(&self, pattern: &str) -> bool {
        let (options, operands): (Vec<_>, Vec<_>) = pattern.split_whitespace().partition(|word| word.starts_with('-'));
        self.starts_with_operands(&operands)
            && options.iter().all(|choices| choices.split('|').any(|option| self.has_option(option)))
    }

    /// The program's options are not known, so a word that follows one may be its value or an operand. Both readings
    /// are followed at once.
    fn starts_with_operands(&self, wanted: &[&str]) -> bool {
        // `is_reached[n]` says whether some reading of the words so far has matched the first `n` of `wanted`.
        let mut is_reached = vec![false; wanted.len() + 1];
        is_reached[0] = true;
        skip_empty_runs(wanted, &mut is_reached);
        let mut may_be_value = false;
        for word in &self.arguments {
            if is_reached[wanted.len()] {
                break;
            }
            if is_option(word) {
                may_be_value = !word.contains('=') && word.starts_with('-') && word != "--";
                continue;
            }
            let mut next = if may_be_value { is_reached.clone() } else { vec![false; is_reached.len()] };
            for (count, choices) in wanted.iter().enumerate() {
                if is_reached[count] && *choices == ANY_OPERANDS {
                    next[count] = true;
                } else if is_reached[count] && is_one_of(choices, word) {
                    next[count + 1] = true;
                }
            }
            is_reached = next;
            skip_empty_runs(wanted, &mut is_reached);
            may_be_value = false;
        }
        is_reached[wanted.len()]
    }

    /// Whether `option`, such as `-f`, `--force` or `--app=prod*`, is given before any `--`.
    fn has_option(&self, option: &str) -> bool {
        let end = self.arguments.iter().position(|word| word == "--").unwrap_or(self.arguments.len());
        let words = &self.arguments[..end];
        match option.split_once('=') {
            Some((name, value)) => has_option_with_value(words, name, value),
            None => words.iter().any(|word| turns_on(word, option)),
        }
    }
}

/// `**` may stand for no operand at all, so whatever reaches it also reaches the word after it.
fn skip_empty_runs(wanted: &[&str], is_reached: &mut [bool]) {
    for (count, word) in wanted.iter().enumerate() {
        if is_reached[count] && *word == ANY_OPERANDS {
            is_reached[count + 1] = true;
        }
    }
}

/// A word such as `+nightly` counts too, since it stands before cargo's verb.
fn is_option(word: &str) -> bool {
    word.len() > 1 && (word.starts_with('-') || word == "+nightly" || word == "+stable")
}

fn is_one_of(choices: &str, word: &str) -> bool {
    choices.split('|').any(|choice| wildcard(choice, word))
}

/// Whether `word` gives the option `name`: alone, with a value other than "off", or among other letters.
fn turns_on(word: &str, name: &str) -> bool {
    let (given, value) = word.split_once('=').unwrap_or((word, ""));
    if wildcard(name, given) {
        return !matches!(value, "false" | "none");
    }
    let (Some(letter), Some(letters)) = (short_letter(name), word.strip_prefix('-')) else { return false };
    letters.len() <= MAX_CLUSTER_LETTERS
        && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
        && letters.contains(letter)
}

/// Whether the `words` have `--name=value`, `--name value` or, for a short option, `-nvalue`.
fn has_option_with_value(words: &[String], name: &str, value: &str) -> bool {
    let is_in_next_word = words.windows(2).any(|pair| pair[0] == name && wildcard(value, &pair[1]));
    let mut endings = words.iter().filter_map(|word| word.strip_prefix(name));
    is_in_next_word
        || endings.any(|ending| match ending.strip_prefix('=') {
            Some(given) => wildcard(value, given),
            None => short_letter(name).is_some() && !ending.is_empty() && wildcard(value, ending),
        })
}

/// The `f` of `-f`. Any other option has none.
fn short_letter(option: &str) -> Option<&str> {
    option.strip_prefix('-').filter(|letter| letter.len() == 1)
}
