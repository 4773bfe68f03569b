//! `spill-access`: logs each read of a spill, which is a file that holds the original of a shortened result.
//!
//! From the log, a report can tell which originals the model needed, and which it never read.

use std::path::Path;

use crate::analysis::shell::Script;
use crate::protocol::event::Action;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::{self, Decision, Saving};
use crate::state::spill::is_spill;

/// Programs that name a file without reading it.
const NOT_READERS: [&str; 8] = ["rm", "mv", "ls", "echo", "printf", "stat", "touch", "test"];
/// The most reads that are logged for one call.
const MAX_READS: usize = 8;

pub(super) fn run(call: &Call<'_>) -> Reply {
    if !savings::is_logging(call.switches) {
        return Reply::default();
    }
    let entries = possible_reads(call).into_iter().filter_map(|read| log_entry(call, &read));
    for entry in entries.take(MAX_READS) {
        if call.leads(Builtin::SpillAccess) {
            entry.log(call.switches);
        }
    }
    Reply::default()
}

/// A word of a tool call that may be the path of a file that it reads.
struct PossibleRead<'a> {
    /// The tool, or the program in a shell command.
    reader: &'a str,
    path: &'a str,
}

fn possible_reads<'a>(call: &'a Call<'_>) -> Vec<PossibleRead<'a>> {
    let Some(tool) = &call.event.tool else { return Vec::new() };
    if let Some(Ok(script)) = call.script() {
        return arguments_of_readers(script);
    }
    match (&tool.action, tool.input["path"].as_str()) {
        (Action::Read { path }, _) => vec![PossibleRead { reader: "Read", path }],
        (Action::Other { name }, Some(path)) => vec![PossibleRead { reader: name, path }],
        _ => Vec::new(),
    }
}

fn arguments_of_readers(script: &Script) -> Vec<PossibleRead<'_>> {
    let mut reads = Vec::new();
    for command in &script.commands {
        let reader = command.program();
        if !NOT_READERS.contains(&reader) {
            reads.extend(command.arguments().iter().map(|path| PossibleRead { reader, path }));
        }
    }
    reads
}

/// The log's entry for a read, if the file holds an original that we saved or that the host did.
fn log_entry(call: &Call<'_>, read: &PossibleRead<'_>) -> Option<Saving> {
    let name = Path::new(read.path).file_name()?.to_str()?;
    let file = call.event.cwd.join(read.path);
    let is_saved_by_host = file.parent().is_some_and(|folder| folder.ends_with("tool-results"));
    let is_original = (is_spill(name) || is_saved_by_host) && file.is_file();
    if !is_original {
        return None;
    }
    let entry = Saving::new(Decision::Read, read.reader, call.project);
    Some(Saving { host: Some(call.host), spills: vec![name.to_owned()], ..entry })
}
