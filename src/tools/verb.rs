//! The verbs of `fnd-rails` and `fnd-craft`. Each returns one answer, which is printed as lines or, with `--json`, whole.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::failure::{self, Status};
use super::report::{print, row, say};
use crate::base::paths;
use crate::project::checkout;
use crate::protocol::sandbox;
use crate::state::repository::Repository;

pub(super) trait Verb: clap::Args {
    /// The answer is a JSON object. Its list `rows`, if it has one, holds flat objects. `"ok": false` in it says that a
    /// check has found something.
    fn run(&self) -> Result<Value>;
}

// A verb with the flag that they all take. A doc comment here would replace each verb's own in the help.
#[derive(clap::Args)]
pub(super) struct Answering<V: Verb> {
    #[command(flatten)]
    verb: V,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
}

impl<V: Verb> Answering<V> {
    pub(super) fn run_and_print(&self) -> ExitCode {
        let (mut answer, status) = match self.verb.run() {
            Ok(answer) if answer["ok"] == false => (answer, Status::Refused as u8),
            Ok(answer) => (answer, 0),
            Err(error) => (
                json!({"error": failure::code_of(&error), "hint": sandbox::with_remedy(&error)}),
                failure::status_of(&error) as u8,
            ),
        };
        if self.json {
            answer["ok"] = (status == 0).into();
            print(answer);
        } else {
            print_as_lines(&answer);
        }
        ExitCode::from(status)
    }
}

fn print_as_lines(answer: &Value) {
    for one in answer["rows"].as_array().into_iter().flatten() {
        let pairs: Vec<_> = pairs_of(one).collect();
        row(&pairs.iter().map(|(key, value)| (*key, value.as_str())).collect::<Vec<_>>());
    }
    for (key, value) in pairs_of(answer).filter(|(key, _)| !["rows", "ok"].contains(key)) {
        say(key, value);
    }
}

/// An object's keys with their values as text. A null is left out.
fn pairs_of(object: &Value) -> impl Iterator<Item = (&str, String)> {
    let fields = object.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    fields.map(|(key, value)| (key.as_str(), value.as_str().map_or_else(|| value.to_string(), str::to_owned)))
}

/// The top of the checkout in which the verb was started, with links resolved.
pub(super) fn checkout_root() -> Result<PathBuf> {
    Ok(paths::resolve_links(checkout::root_of(&std::env::current_dir()?)))
}

pub(super) fn repository() -> Result<Repository> {
    Repository::around(&std::env::current_dir()?)
}

/// The path from the checkout's root of a file that the user has named from the current folder.
pub(super) fn path_in_checkout(named: &str) -> Result<String> {
    let path = paths::normalise(&std::env::current_dir()?, named);
    let relative = paths::relative_within(&checkout_root()?, &path);
    let outside = || Status::Usage.because("outside_checkout", format!("{named} is not in this checkout"));
    Ok(paths::slashed(&relative.ok_or_else(outside)?))
}
