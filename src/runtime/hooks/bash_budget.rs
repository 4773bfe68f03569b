//! `bash-budget`: says once when shell output has taken much of the context. It changes no output.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::env;

use anyhow::Result;

use crate::protocol::codec::output_text;
use crate::protocol::event::{Action, ToolCall};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::switches::Switches;

const CHARACTERS_PER_TOKEN: usize = 4;
/// How many commands are counted by name. The rest count as `others`.
const MAX_COUNTED_COMMANDS: usize = 50;
/// How many commands the advice names.
const MAX_NAMED_COMMANDS: usize = 5;
const MAX_WORD_BYTES: usize = 16;

/// How many characters each command has printed in this session.
type OutputSizes = BTreeMap<String, usize>;

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let Some(ToolCall { action: Action::Shell { command }, output, .. }) = &call.event.tool else {
        return Ok(Reply::default());
    };
    // A subagent's output fills a context of its own.
    if !call.event.agent.is_empty() {
        return Ok(Reply::default());
    }
    let threshold = threshold_tokens(call.switches);
    let name = command_name(command);
    let characters = call.shortened_characters.get().unwrap_or_else(|| output_text(output).chars().count());
    let reply = call.session_if_leading(Builtin::BashBudget, |session| {
        add_output(&mut session.shell_output, name, characters);
        let tokens = session.shell_output.values().sum::<usize>() / CHARACTERS_PER_TOKEN;
        if tokens < threshold || !session.is_first_time("bash-budget") {
            return Reply::default();
        }
        Reply::context(advice(tokens, &session.shell_output))
    })?;
    Ok(reply.unwrap_or_default())
}

/// How many tokens of output call for the advice. The switch's older name, without `FND_`, wins where it is set.
fn threshold_tokens(switches: &Switches) -> usize {
    let by_older_name = env::var("BASH_BUDGET_THRESHOLD").ok().and_then(|tokens| tokens.parse().ok());
    by_older_name.unwrap_or_else(|| switches.number("FND_BASH_BUDGET_THRESHOLD")) as usize
}

/// The program and subcommand at the end of a chain: `git log` for `cd web && PAGER= git log -5`.
fn command_name(command: &str) -> String {
    let last = command.rsplit("&&").next().unwrap_or(command);
    let words = last.split_whitespace().skip_while(|word| word.contains('='));
    let name: Vec<_> = words.take(2).take_while(|word| is_plain_word(word)).collect();
    name.join(" ")
}

/// Whether a word is safe to store. A long word, or one with digits or capitals, may be a secret.
fn is_plain_word(word: &str) -> bool {
    word.len() <= MAX_WORD_BYTES && word.bytes().all(|byte| byte.is_ascii_lowercase() || b"-./".contains(&byte))
}

fn add_output(sizes: &mut OutputSizes, name: String, characters: usize) {
    let has_room = sizes.len() < MAX_COUNTED_COMMANDS || sizes.contains_key(&name);
    let counted_as = if has_room && !name.is_empty() { name } else { "others".to_owned() };
    *sizes.entry(counted_as).or_default() += characters;
}

/// Tells the model which commands printed most, and how to get less.
fn advice(tokens: usize, sizes: &OutputSizes) -> String {
    let mut by_size: Vec<_> = sizes.iter().collect();
    by_size.sort_by_key(|(_, characters)| Reverse(**characters));
    let mut largest = Vec::new();
    for (name, characters) in by_size.into_iter().take(MAX_NAMED_COMMANDS) {
        largest.push(format!("`{name}` {}", characters / CHARACTERS_PER_TOKEN));
    }
    format!(
        "Shell output has taken about {tokens} tokens in this session: {}. \
         Ask for less, with flags such as --stat, --short and --quiet, or through grep and tail.",
        largest.join(", ")
    )
}
