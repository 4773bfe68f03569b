//! Judges requests to a code host's API that delete or force a protected branch, as a push could.

use super::branches;
use crate::analysis::shell::Command;
use crate::analysis::shell::options::{self, ValueOptions};
use crate::runtime::call::Call;
use crate::runtime::verdicts::Objection;

const REQUEST_OPTIONS: ValueOptions =
    ValueOptions::short_and_long("XHfFdu", &["method", "request", "header", "field", "raw-field", "data", "json"]);
/// What stands before a branch's name in the addresses of GitHub, GitLab and Bitbucket.
const BEFORE_BRANCH: [&str; 3] = ["/git/refs/heads/", "/repository/branches/", "/refs/branches/"];

pub(super) fn judge(call: &Call<'_>, command: &Command) -> Option<Objection> {
    if !matches!(command.program(), "gh" | "glab" | "curl") {
        return None;
    }
    let parsed = options::parse(command.arguments(), REQUEST_OPTIONS);
    let method = parsed.first_value(&["X", "method", "request"])?.to_uppercase();
    let branch = parsed.operands.iter().find_map(|address| branch_in(address))?;
    if !branches::is_protected(call, &branch) {
        return None;
    }
    let is_forced = command.arguments_and_input().any(|text| text.contains("force") && text.contains("true"));
    match method.as_str() {
        "DELETE" => Some(branches::deletes_protected(&branch)),
        "PATCH" if is_forced => Some(branches::forces_protected(&branch)),
        _ => None,
    }
}

fn branch_in(address: &str) -> Option<String> {
    let (_, rest) = BEFORE_BRANCH.iter().find_map(|start| address.split_once(start))?;
    let name = rest.split('?').next().unwrap_or(rest);
    Some(name.trim_end_matches('/').replace("%2F", "/"))
}
