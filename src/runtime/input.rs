//! What a hook process is given: the host's payload on standard input, and the policy that the launcher names.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use crate::protocol::policy::{FORMAT, Policy};

/// Set by the launcher.
pub(super) const POLICY_VARIABLE: &str = "FND_POLICY";

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;

pub(super) fn read_payload() -> Result<Value> {
    let (mut stdin, mut bytes) = (std::io::stdin().lock(), Vec::new());
    stdin.by_ref().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes).context("cannot read the event")?;
    if bytes.len() as u64 > MAX_PAYLOAD_BYTES {
        // A host that cannot finish writing may report that in place of the reply.
        std::io::copy(&mut stdin, &mut std::io::sink()).ok();
        return Err(anyhow!("the event is larger than 64 MB"));
    }
    let payload: Value = serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&bytes)))
        .context("the event is not JSON")?;
    ensure!(payload.is_object(), "the event is not a JSON object");
    Ok(payload)
}

/// JavaScript hosts write half an emoji as a lone `\ud83d`, which serde refuses. That must not get a command past the guards.
fn without_lone_surrogates(json: &str) -> std::borrow::Cow<'_, str> {
    let unit = |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (std::borrow::Cow::Borrowed(json), 0);
    while let Some(at) = json.get(next..).and_then(|rest| rest.find('\\')).map(|found| next + found) {
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => next = at + 12,
            (Some(0xd800..=0xdfff), _) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

/// The policy that the launcher named, and the plugin's root.
pub(crate) fn read_policy() -> Result<(Policy, PathBuf)> {
    let path = std::env::var_os(POLICY_VARIABLE)
        .context("no policy is named; call this program through its launcher in the plugin's libexec folder")?;
    let path = std::path::absolute(path)?;
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let policy = serde_json::from_str::<Policy>(&text);
    // A newer policy may not parse as this version's, and its number explains that better.
    let format = policy
        .as_ref()
        .map(|policy| policy.format)
        .ok()
        .or_else(|| serde_json::from_str::<Value>(&text).ok()?["format"].as_u64());
    ensure!(
        format.is_none_or(|format| format <= FORMAT),
        "the policy has format {}, and this fnd-hook reads {FORMAT}; upgrade it",
        format.unwrap_or(0)
    );
    let policy = policy.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(policy.format > 0, "{} is not a policy", path.display());
    Ok((policy, path.ancestors().nth(2).unwrap_or(&path).to_owned()))
}
