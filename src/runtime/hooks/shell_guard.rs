//! What every guard of shell commands does before it judges one.

use crate::analysis::shell::Script;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

/// A guard's reply to a shell call. What cannot be analysed is for the person to judge.
pub(super) fn judge_shell(call: &Call<'_>, judge: impl FnOnce(&Script) -> Option<Reply>) -> Reply {
    match call.script() {
        None => Reply::default(),
        Some(Ok(script)) => judge(script).unwrap_or_default(),
        Some(Err(cause)) => {
            Reply::ask(format!("The guards cannot check this command: {cause}. Split it into smaller commands."))
        }
    }
}
