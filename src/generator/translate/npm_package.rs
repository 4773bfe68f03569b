//! The `package.json` by which a host installs a plugin through npm. The author's own may be needed by the plugin's
//! scripts, so its members are kept.

use serde::Serialize;
use serde_json::Value;

use super::metadata::Metadata;
use super::output::Output;
use crate::generator::model::Object;

pub(crate) const PACKAGE_FILE: &str = "package.json";

/// A `package.json` without the key by which the host finds the plugin's script. The host's template adds that.
#[derive(Serialize)]
pub(crate) struct NpmPackage {
    members: Object,
    /// What the author's file has under that key.
    #[serde(skip)]
    pub(crate) replaced: Option<Value>,
}

impl Output<'_> {
    /// Takes the author's `package.json` out of the files. One that cannot be read stays, so that replacing it is reported.
    pub(crate) fn npm_package(&mut self, host_key: &str) -> NpmPackage {
        let Ok(Value::Object(mut members)) = serde_json::to_value(Metadata::of(self.plugin)) else {
            unreachable!("a struct is written as an object")
        };
        members.retain(|_, value| !value.is_null());
        if let Some(Value::Object(author)) = members.get_mut("author") {
            author.retain(|_, value| !value.is_null());
        }
        let text = self.files.get(PACKAGE_FILE).and_then(|file| file.text().ok());
        if let Some(own_members) = text.and_then(|text| serde_json::from_str::<Object>(text).ok()) {
            self.files.remove(PACKAGE_FILE);
            members.extend(own_members);
        }
        // A host tells an update by this version.
        if let Some(version) = self.plugin.version() {
            members.insert("version".into(), version.into());
        }
        let replaced = members.shift_remove(host_key);
        NpmPackage { members, replaced }
    }
}
