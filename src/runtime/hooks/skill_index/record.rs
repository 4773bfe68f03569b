//! Finds this plugin's part of what the session remembers for `skill-index`.

use anyhow::Result;

use crate::runtime::call::Call;
use crate::state::records::SkillIndexRecord;

/// Reads or changes the plugin's record, under the session's lock.
pub(super) fn with_record<T>(call: &Call<'_>, change: impl FnOnce(&mut SkillIndexRecord) -> T) -> Result<T> {
    call.session(|session| {
        let record = session.skills.entry(call.policy.plugin.clone()).or_default();
        change(record)
    })
}
