//! The templates that are part of the program: the files of this repository's `templates/`.

use crate::generator::per_host::PerHost;
use crate::generator::translate::format::{Format, Nulls};
use crate::protocol::Host;

/// A template that is part of the program.
pub(crate) struct BuiltInTemplate {
    /// Its path in `templates/`, without `.hbs`. An author overrides it by this name.
    pub(crate) name: &'static str,
    pub(crate) format: Format,
    pub(crate) text: &'static str,
}

/// Embeds files of `templates/`. Each is given as `"name" => format`.
macro_rules! embed_templates {
    ($($name:literal => $format:expr),* $(,)?) => {
        &[$($crate::generator::BuiltInTemplate {
            name: $name,
            format: $format,
            text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/", $name, ".hbs")),
        }),*]
    };
}
pub(crate) use embed_templates;

pub(crate) static HOST_TEMPLATES: PerHost<&[BuiltInTemplate]> = PerHost::new();

/// The templates that belong to no host.
const SHARED_TEMPLATES: &[BuiltInTemplate] = embed_templates![
    "MODELS.md" => Format::Text,
    "PORTABILITY.md" => Format::Text,
    "model-map.md" => Format::Text,
    "init/env.yml" => Format::Yaml,
    "init/fnd-gen.toml" => Format::Toml,
    "init/plugin.json" => Format::Json(Nulls::Dropped),
    "init/release.yml" => Format::Yaml,
    "init/skill.md" => Format::Frontmatter,
    "init/workflow.yml" => Format::Yaml,
    "libexec/fnd-hook" => Format::Executable,
    "libexec/fnd-policy.json" => Format::Json(Nulls::Kept),
];

/// The shared templates, and then each host's.
pub(super) fn built_in_templates() -> impl Iterator<Item = &'static BuiltInTemplate> {
    SHARED_TEMPLATES.iter().chain(Host::all().flat_map(|host| HOST_TEMPLATES.get(host)))
}
