//! `spill-access`: notes that a saved original was looked at, so that a report can tell which never were.

use std::path::Path;

use crate::protocol::event::Action;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::state::savings::{self, Saving};
use crate::state::spill::is_spill;

/// They name a file without reading it.
const NOT_READERS: [&str; 8] = ["rm", "mv", "ls", "echo", "printf", "stat", "touch", "test"];
const MAX_FILES: usize = 8;

pub(super) fn run(call: &Call<'_>) -> Reply {
    let Some(tool) = call.event.tool.as_ref().filter(|_| savings::level(call.switches) > 0) else {
        return Reply::default();
    };
    let named: Vec<(&str, &str)> = match (&tool.action, call.script()) {
        (Action::Read { path }, _) => vec![("Read", path)],
        (Action::Other { name }, _) => Vec::from_iter(tool.input["path"].as_str().map(|path| (name.as_str(), path))),
        (_, Some(Ok(script))) => {
            let readers = script.commands.iter().filter(|command| !NOT_READERS.contains(&command.program()));
            readers
                .flat_map(|command| command.arguments().iter().map(|word| (command.program(), word.as_str())))
                .collect()
        }
        _ => Vec::new(),
    };
    let spill = |(reader, path): (&str, &str)| {
        let (path, name) = (call.event.cwd.join(path), Path::new(path).file_name()?.to_str()?);
        let is_saved = (is_spill(name) || path.parent()?.ends_with("tool-results")) && path.is_file();
        is_saved.then(|| Saving {
            host: Some(call.host),
            spills: vec![name.to_owned()],
            ..Saving::new("read", reader, call.project)
        })
    };
    for read in named.into_iter().filter_map(spill).take(MAX_FILES).filter(|_| call.leads(Builtin::SpillAccess)) {
        read.log(call.switches);
    }
    Reply::default()
}
