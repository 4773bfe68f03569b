//! Sums the tokens of the requests that the host's transcript has gained since the last stop.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::Result;

use crate::runtime::call::Call;
use crate::state::journal::Entry;
use crate::state::records::UsageRecord;

/// One stop reads no more than this. The next one goes on from there.
const MAX_BYTES: u64 = 64 << 20;

pub(super) fn entry(call: &Call<'_>) -> Result<Option<Entry>> {
    if !Path::new(&call.event.transcript).is_file() {
        return Ok(None);
    }
    let before = call.session(|session| session.usage)?;
    let (tokens, after) = read_on(call, before)?;
    call.session(|session| session.usage = after)?;
    Ok((tokens > 0).then_some(Entry::Usage { tokens }))
}

fn read_on(call: &Call<'_>, mut record: UsageRecord) -> Result<(u64, UsageRecord)> {
    let mut file = File::open(&call.event.transcript)?;
    file.seek(SeekFrom::Start(record.offset))?;
    let mut reader = BufReader::new(file.take(MAX_BYTES));
    let mut tokens: u64 = 0;
    let mut line = Vec::new();
    // The host may be writing the last line just now, so only whole lines count.
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        record.offset += line.len() as u64;
        if let Some(request) = tokens_in(call, &line).filter(|request| *request != record.last_request) {
            tokens = tokens.saturating_add(request);
            record.last_request = request;
        }
        line.clear();
    }
    Ok((tokens, record))
}

fn tokens_in(call: &Call<'_>, line: &[u8]) -> Option<u64> {
    let text = str::from_utf8(line).ok().filter(|text| text.contains("usage"))?;
    Some(call.host.codec().context_usage(&serde_json::from_str(text).ok()?)?.used)
}
