//! What a hook process is given: the host's payload on standard input, and the plugin's policy.
//!
//! The policy is a JSON file with the plugin's settings for its hooks. The launcher, which is the plugin's script
//! `libexec/fnd-hook`, names that file when it starts this program.

use std::borrow::Cow;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::{self, Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::base::text::BYTE_ORDER_MARK;
use crate::base::{bounded_json, paths};
use crate::protocol::policy::{FORMAT, POLICY_VARIABLE, Policy};

const MAX_PAYLOAD_BYTES: u64 = 64 << 20;
/// The format of a file that states none. A policy's formats are numbered from 1.
const NO_FORMAT: u64 = 0;

/// UTF-16 writes a character such as an emoji as a pair of surrogates: a high one, and then a low one.
const HIGH_SURROGATES: RangeInclusive<u16> = 0xd800..=0xdbff;
const LOW_SURROGATES: RangeInclusive<u16> = 0xdc00..=0xdfff;
/// JSON's escape for the replacement character.
const REPLACEMENT_ESCAPE: &str = r"\ufffd";
const UNICODE_ESCAPE_BYTES: usize = REPLACEMENT_ESCAPE.len();
const SHORT_ESCAPE_BYTES: usize = r"\n".len();

/// Reads the JSON object on standard input.
pub(super) fn read_payload() -> Result<Value> {
    let mut stdin = io::stdin().lock();
    let mut bytes = Vec::new();
    stdin.by_ref().take(MAX_PAYLOAD_BYTES + 1).read_to_end(&mut bytes).context("cannot read the event")?;
    if bytes.len() as u64 > MAX_PAYLOAD_BYTES {
        // Read the rest too: a host that cannot finish writing may report that in place of the reply.
        io::copy(&mut stdin, &mut io::sink()).ok();
        bail!("the event is larger than 64 MB");
    }
    let text = String::from_utf8_lossy(&bytes);
    let json = replace_lone_surrogates(text.trim_start_matches(BYTE_ORDER_MARK));
    let payload = bounded_json::parse(&json).context("the event is not JSON")?;
    ensure!(payload.is_object(), "the event is not a JSON object");
    Ok(payload)
}

/// Replaces each escaped surrogate that is not part of a pair. JavaScript hosts write half an emoji as a lone
/// `\ud83d`, which serde refuses, and that must not get a command past the guards.
fn replace_lone_surrogates(json: &str) -> Cow<'_, str> {
    let mut mended = Cow::Borrowed(json);
    let mut from = 0;
    while let Some(distance) = json.get(from..).and_then(|rest| rest.find('\\')) {
        let start = from + distance;
        let end = start + UNICODE_ESCAPE_BYTES;
        let is_high = is_escape_of(HIGH_SURROGATES, json, start);
        if is_high && is_escape_of(LOW_SURROGATES, json, end) {
            from = end + UNICODE_ESCAPE_BYTES;
            continue;
        }
        if is_high || is_escape_of(LOW_SURROGATES, json, start) {
            mended.to_mut().replace_range(start..end, REPLACEMENT_ESCAPE);
        }
        from = start + SHORT_ESCAPE_BYTES;
    }
    mended
}

/// Whether `json` has, at the offset `start`, a `\uXXXX` escape for one of the code `units`.
fn is_escape_of(units: RangeInclusive<u16>, json: &str, start: usize) -> bool {
    let Some(escape) = json.get(start..start + UNICODE_ESCAPE_BYTES) else { return false };
    let Some(digits) = escape.strip_prefix(r"\u") else { return false };
    u16::from_str_radix(digits, 16).is_ok_and(|unit| units.contains(&unit))
}

/// Reads the policy that the launcher named, and returns it with the plugin's root.
pub(crate) fn read_policy() -> Result<(Policy, PathBuf)> {
    let path = env::var_os(POLICY_VARIABLE)
        .context("no policy is named; call this program through its launcher in the plugin's libexec folder")?;
    let path = paths::native(path::absolute(paths::native(path.into()))?);
    let text = fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let policy = parse_policy(&text, &path)?;
    // The policy is in the plugin's `libexec` folder.
    let plugin_root = path.parent().and_then(Path::parent).unwrap_or(&path);
    Ok((policy, plugin_root.to_owned()))
}

fn parse_policy(text: &str, path: &Path) -> Result<Policy> {
    let parsed = serde_json::from_str::<Policy>(text);
    let format = match &parsed {
        Ok(policy) => policy.format,
        // A policy of a newer format may not parse. "Upgrade" is then a more useful error than the parser's.
        Err(_) => stated_format(text).unwrap_or(NO_FORMAT),
    };
    ensure!(format <= FORMAT, "the policy has format {format}, and this fnd-hook reads {FORMAT}; upgrade it");
    let policy = parsed.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(policy.format > NO_FORMAT, "{} is not a policy", path.display());
    Ok(policy)
}

/// The number under the `format` key of any JSON object.
fn stated_format(text: &str) -> Option<u64> {
    let json: Value = serde_json::from_str(text).ok()?;
    json["format"].as_u64()
}
