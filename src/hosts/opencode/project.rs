//! Where OpenCode finds a repository's files, as measured at 1.19.5.

use crate::generator::team::ProjectPlacement;

pub(super) fn place(project: &mut ProjectPlacement<'_>) {
    place_in(project, ".opencode", "plugin.js", ("opencode.json", "https://opencode.ai/config.json"));
}

/// `config` is the name of the host's config in its `folder`, and the address of that file's schema.
pub(in crate::hosts) fn place_in(project: &mut ProjectPlacement<'_>, folder: &str, script: &str, config: (&str, &str)) {
    if project.has_more_than_skills() {
        project.load_script(script, &format!("{folder}/plugins"));
    }
    let (name, schema) = config;
    let config = format!("{folder}/{name}");
    for skill in project.user_only_skills {
        project.add_member(&config, &["permission", "skill", skill], "deny".into());
    }
    // The host rewrites a config that names no schema, which would show as a change in every clone.
    if project.has_entries_in(&config) && !project.teams_text(&config).contains("$schema") {
        project.add_member(&config, &["$schema"], schema.into());
    }
}
