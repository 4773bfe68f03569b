//! Adds what the author wrote for one host to that host's rendered files: further keys for the manifest, and the
//! entries of a hook file. This follows the templates, so it also holds for a template that the author overrides.

use serde_json::Value;

use crate::generator::model::Plugin;
use crate::generator::source::config::PluginConfig;
use crate::generator::source::packaging::packaging;
use crate::generator::tree::{File, RelPath, Tree};
use crate::protocol::Host;

/// `files` is the host's copy of the plugin. A mistake in the `settings` has been reported when the config was checked.
pub(super) fn apply(host: Host, plugin: &Plugin, settings: &PluginConfig, files: &mut Tree) {
    if let Some(members) = settings.manifest.on(host)
        && let Some(manifest) = &packaging(host).manifest
    {
        merge_into_file(files, &manifest.file, members.clone().into());
    }
    if let Some(own_hooks) = own_hook_file(host, plugin, settings)
        && let Some(generated) = packaging(host).own_hooks.as_ref().and_then(|format| format.merged_into.as_ref())
    {
        merge_into_file(files, generated, own_hooks);
    }
}

fn own_hook_file(host: Host, plugin: &Plugin, settings: &PluginConfig) -> Option<Value> {
    let file = plugin.files.get(&RelPath::parse(settings.own_hooks.on(host)?)?)?;
    serde_json::from_str(file.text().ok()?).ok()
}

fn merge_into_file(files: &mut Tree, path: &str, addition: Value) {
    let Some(file) = files.get_mut(path) else { return };
    let Ok(mut content) = serde_json::from_slice(&file.bytes) else { return };
    merge(&mut content, addition);
    *file = File::new(format!("{content:#}\n"));
}

/// Tables are merged key by key, and a list gains the items that it lacks. Otherwise the addition wins.
fn merge(generated: &mut Value, addition: Value) {
    match (generated, addition) {
        (Value::Object(members), Value::Object(added)) => {
            for (key, value) in added {
                merge(members.entry(key).or_insert(Value::Null), value);
            }
        }
        (Value::Array(items), added) => {
            let added = if let Value::Array(added) = added { added } else { vec![added] };
            for item in added {
                if !items.contains(&item) {
                    items.push(item);
                }
            }
        }
        (generated, addition) => *generated = addition,
    }
}
