//! The tokens that have been read. They are blanked out of all output, since a service or a program may echo one.

use std::sync::Mutex;

/// A shorter text is likely to occur in ordinary output too, so it is not blanked out.
const MIN_SECRET_BYTES: usize = 8;

static SECRETS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Has `secret` blanked out of all that is printed from now on.
pub(super) fn remember(secret: &str) {
    if secret.len() < MIN_SECRET_BYTES {
        return;
    }
    if let Ok(mut secrets) = SECRETS.lock() {
        secrets.push(secret.to_owned());
    }
}

/// Replaces each remembered secret in `text` with `[redacted]`.
pub(super) fn redacted(mut text: String) -> String {
    let Ok(secrets) = SECRETS.lock() else { return text };
    for secret in secrets.iter() {
        text = text.replace(secret, "[redacted]");
    }
    text
}
