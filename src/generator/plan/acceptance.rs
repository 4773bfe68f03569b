//! Checks the losses, which are the things that a host cannot do, against `[losses]` in `fnd-gen.toml`.

use super::load::Loaded;
use crate::generator::diagnostic::{Cost, Diagnostic};
use crate::generator::model::{Loss, display_path};
use crate::generator::source::config::{Acceptance, LossPolicy, Unaccepted};
use crate::generator::tree::RelPath;

/// Marks the losses that the project accepts. With `unaccepted = "fail"`, every other loss is an error.
pub(crate) fn settle(losses: &mut [Loss], policy: &LossPolicy, plugins: &[Loaded], diagnostics: &mut Vec<Diagnostic>) {
    for loss in losses {
        loss.accepted = policy.accept.iter().any(|rule| accepts(rule, loss));
        if !loss.accepted && policy.unaccepted == Unaccepted::Fail {
            diagnostics.push(unaccepted_error(loss, plugins));
        }
    }
}

/// A key that the rule leaves out matches every loss.
fn accepts(rule: &Acceptance, loss: &Loss) -> bool {
    rule.code == loss.code
        && rule.host.is_none_or(|host| host == loss.host)
        && rule.plugin.as_ref().is_none_or(|plugin| *plugin == loss.plugin)
        && rule.file.as_ref().is_none_or(|path| covers(path, &loss.file))
}

/// Whether the path in a rule names `file`: `a/b.md` is covered by `a/b.md`, `a/b.md.hbs` and `a/`.
fn covers(path: &str, file: &str) -> bool {
    RelPath::of(file).is_within(path.trim_end_matches(".hbs").trim_end_matches('/'))
}

fn unaccepted_error(loss: &Loss, plugins: &[Loaded]) -> Diagnostic {
    let plugin = plugins.iter().map(|loaded| loaded.for_host(loss.host)).find(|plugin| plugin.name == loss.plugin);
    let folder = plugin.map_or("", |plugin| &plugin.origin);
    let rule = format!("{{ code = \"{}\", host = \"{}\" }}", loss.code.code(), loss.host);
    Diagnostic::error("loss", format!("on {}: {}", loss.host.title(), loss.effect))
        .costs(Cost::Nothing)
        .file(display_path(folder, &loss.file))
        .fix(format!("{} Or add {rule} to `accept` under `[losses]`.", loss.remedy))
}
