//! A manifest that the author wrote by hand for a host, such as one with a logo. The generated manifest takes its
//! place. The author's keys are kept where fnd-gen generates none, and a loss names the others.

use serde_json::Value;

use super::output::{LossReason, Output, WHOLE_FILE};
use crate::generator::model::{LossKind, Object};
use crate::generator::tree::RelPath;
use crate::protocol::Host;

const MANIFEST_NAME: &str = "plugin.json";
/// The keys whose usual value is the default folder of that name, which the generated manifest covers.
const FOLDER_KEYS: [&str; 4] = ["skills", "commands", "agents", "rules"];

const KEYS_DROPPED: LossReason = LossReason {
    kind: LossKind::File,
    effect: "The source's own manifest for this host gives way to a generated one, which lacks these keys or has \
        other values for them.",
    remedy: "Remove the keys, and state them in the Claude Code plugin instead.",
};
const UNREADABLE: LossReason = LossReason {
    kind: LossKind::File,
    effect: "The source's own manifest for this host is no JSON object, so none of its keys are kept.",
    remedy: "Correct the file, or remove it.",
};

/// The paths of a host's manifest and of a catalog beside it.
pub(super) fn manifest_and_catalog_of(host: Host) -> Vec<RelPath> {
    let Some(folder) = host.facts().plugins.manifest_folder.as_deref().map(RelPath::of) else { return Vec::new() };
    vec![folder.join(MANIFEST_NAME), folder.join("marketplace.json")]
}

/// Whether the file is a manifest or a catalog, which only one host reads.
pub(crate) fn is_manifest_or_catalog(path: &RelPath) -> bool {
    Host::all().any(|host| manifest_and_catalog_of(host).contains(path))
}

/// The author's manifest while its keys are sorted into those that are kept and those that are dropped.
#[derive(Default)]
pub(crate) struct OwnManifest {
    path: RelPath,
    pub(crate) members: Object,
    dropped_keys: Vec<String>,
}

impl OwnManifest {
    /// Reads the source's manifest for the host. Without one, the result has no members.
    pub(crate) fn read(out: &mut Output<'_>) -> Self {
        let Some(path) = manifest_and_catalog_of(out.host).into_iter().next() else { return Self::default() };
        let Some(file) = out.plugin.files.get(&path) else { return Self::default() };
        let members = file.text().ok().and_then(|text| serde_json::from_str::<Object>(text).ok());
        if members.is_none() {
            out.lose(&UNREADABLE, &path, WHOLE_FILE);
        }
        Self { path, members: members.unwrap_or_default(), dropped_keys: Vec::new() }
    }

    /// Returns those of the author's `members` that the `generated` ones lack and that the host `accepts`. A generated
    /// null counts as lacking. `key_prefix` is how a loss names the object that holds them, such as `interface.`.
    pub(crate) fn keep(
        &mut self,
        members: Object,
        generated: &Value,
        key_prefix: &str,
        accepts: fn(&str, &Value) -> bool,
    ) -> Object {
        let mut kept = Object::new();
        for (key, value) in members {
            if generated[&key].is_null() && accepts(&key, &value) {
                kept.insert(key, value);
            } else if generated[&key] != value && !says_nothing(&key, &value) {
                self.dropped_keys.push(format!("{key_prefix}{key}"));
            }
        }
        kept
    }

    /// Records one loss that names all dropped keys.
    pub(crate) fn report(self, out: &mut Output<'_>) {
        if !self.dropped_keys.is_empty() {
            out.lose(&KEYS_DROPPED, &self.path, &self.dropped_keys.join(", "));
        }
    }
}

/// Whether a host would do the same without this member.
fn says_nothing(key: &str, value: &Value) -> bool {
    let names_default_folder = value.as_str().and_then(RelPath::parse).is_some_and(|path| path.as_str() == key);
    value.is_null() || key == "$schema" || (FOLDER_KEYS.contains(&key) && names_default_folder)
}
