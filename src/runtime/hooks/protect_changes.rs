//! `protect-changes`: asks before an edit to a file that much else rests on.

use anyhow::Result;

use super::migration_guard::is_migration;
use crate::base::wildcard::{is_selected_by, matches_in_any_case};
use crate::project::settings;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const MANIFESTS: &str = "{package.json,requirements*.txt,pyproject.toml,Pipfile,Cargo.toml,go.mod,Gemfile,\
    composer.json,pom.xml,build.gradle*,mix.exs}";
const SCHEMAS: &str = "{schema.prisma,schema.rb,schema.sql}";
const CI_WORKFLOWS: [&str; 2] = [
    "{.github/workflows,.circleci,.buildkite}/**",
    "{.gitlab-ci.yml,Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml}",
];
const AUTH_LOGIC: [&str; 2] = ["**/{auth,security,permissions}/**", "**/middleware/auth*"];
/// A login form or a page about security is no auth logic.
const NOT_AUTH_LOGIC: [&str; 2] = ["**/components/**", "*.{md,mdx,css,scss,svg,png}"];
const BUILD_CONFIGS: &str = "{tsconfig*.json,Dockerfile*,docker-compose*,next.config.*,vite.config.*,\
    webpack.config.*,tailwind.config.*,rollup.config.*}";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let mut reply = Reply::default();
    let mut notes = Vec::new();
    for change in call.changes() {
        let Some(file) = call.path_in_checkout(&change.path) else { continue };
        if let Some(kind) = protected_kind(call, &file) {
            reply.merge(Reply::ask(format!("{file} is {kind}, so a change to it needs approval.")));
        } else if matches_in_any_case(BUILD_CONFIGS, &file) {
            notes.push(format!("{file} is a build config. Tell the user what you change in it, and why."));
        }
    }
    reply.merge(call.say_once(Builtin::ProtectChanges, notes)?);
    Ok(reply)
}

/// What `file` is, as a phrase that follows "is", if a change to it needs approval.
fn protected_kind(call: &Call<'_>, file: &str) -> Option<&'static str> {
    if matches_in_any_case(MANIFESTS, file) {
        Some("a dependency manifest")
    } else if is_migration(call, file) || matches_in_any_case(SCHEMAS, file) {
        Some("a migration or a schema")
    } else if matches_any(&CI_WORKFLOWS, file) {
        Some("a CI workflow")
    } else if matches_any(&AUTH_LOGIC, file) && !call.is_exempt(&NOT_AUTH_LOGIC, file) {
        Some("auth logic")
    } else if is_selected_by(&call.settings().protected_files, file) || file.eq_ignore_ascii_case(settings::FILE) {
        Some("protected by the project")
    } else if matches_in_any_case(BUILD_CONFIGS, file) && call.is_strict() {
        Some("a build config")
    } else {
        None
    }
}

fn matches_any(patterns: &[&str], file: &str) -> bool {
    patterns.iter().any(|pattern| matches_in_any_case(pattern, file))
}
