//! `package-check`: asks the registry about each package that a command would install, since models invent names.
//!
//! `fnd-tools packages` makes the requests. If it gives no answer, the command passes.

use crate::analysis::shell::installs::{Install, install_by};
use crate::protocol::codec::items;
use crate::runtime::call::Call;
use crate::runtime::tools_program;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::{NEW_PACKAGE, UNKNOWN_PACKAGE};

/// Each install may take seconds, and the host's patience is ten.
const MAX_INSTALLS: usize = 2;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let Some(Ok(script)) = call.script() else { return Vec::new() };
    let commands = script.commands.iter().enumerate();
    let installs = commands.filter_map(|(index, command)| Some((index, command, install_by(command)?)));
    let mut objections = Vec::new();
    for (index, command, install) in installs.filter(|(.., install)| !install.names.is_empty()).take(MAX_INSTALLS) {
        let found = ask_registry(call, &install, &command.cwd.to_string_lossy());
        objections.extend(found.into_iter().map(|objection| objection.in_command(Some(index))));
    }
    objections
}

fn ask_registry(call: &Call<'_>, install: &Install, folder: &str) -> Vec<Objection> {
    let mut flags = vec![format!("--folder={folder}")];
    flags.extend(install.registry.iter().map(|address| format!("--registry={address}")));
    let mut arguments = vec!["packages", "--json"];
    arguments.extend(flags.iter().map(String::as_str));
    arguments.extend(["--", install.ecosystem]);
    arguments.extend(install.names.iter().map(String::as_str));
    let report = tools_program::ask(call, &arguments).unwrap_or_default();

    let mut objections = Vec::new();
    for package in items(&report["rows"]) {
        let name = package["name"].as_str().unwrap_or("");
        match package["status"].as_str() {
            Some("absent") => {
                objections.push(UNKNOWN_PACKAGE.deny(format!("installs `{name}`, which the registry does not have")))
            }
            Some("new") => objections
                .push(NEW_PACKAGE.ask(format!("installs `{name}`, which was first published in the last two weeks"))),
            _ => {}
        }
    }
    objections
}
