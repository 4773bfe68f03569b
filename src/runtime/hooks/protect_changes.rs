//! `protect-changes`: asks before an edit to a file that much else rests on.

use anyhow::Result;

use super::migration_guard::MIGRATIONS;
use crate::base::wildcard::glob;
use crate::project::settings;
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;

const MANIFESTS: &str = "{package.json,requirements*.txt,pyproject.toml,Pipfile,Cargo.toml,go.mod,Gemfile,composer.json,pom.xml,build.gradle*,mix.exs}";
const SCHEMAS: &str = "{schema.prisma,schema.rb,schema.sql}";
const CI: [&str; 2] = [
    "{.github/workflows,.circleci,.buildkite}/**",
    "{.gitlab-ci.yml,Jenkinsfile,azure-pipelines.yml,bitbucket-pipelines.yml}",
];
const AUTH: [&str; 2] = ["**/{auth,security,permissions}/**", "**/middleware/auth*"];
/// A login form or a page about security is no auth logic.
const NOT_AUTH: [&str; 2] = ["**/components/**", "*.{md,mdx,css,scss,svg,png}"];
const BUILD: &str = "{tsconfig*.json,Dockerfile*,docker-compose*,next.config.*,vite.config.*,webpack.config.*,tailwind.config.*,rollup.config.*}";

pub(super) fn run(call: &Call<'_>) -> Result<Reply> {
    let (mut reply, mut notes) = (Reply::default(), Vec::new());
    for file in call.changes().iter().filter_map(|change| call.in_project(&change.path)) {
        let is = |patterns: &[&str]| patterns.iter().any(|pattern| glob(pattern, &file));
        let is_listed = |patterns: &[String]| patterns.iter().any(|pattern| glob(pattern, &file));
        let kinds = [
            (is(&[MANIFESTS]), "a dependency manifest"),
            (is(&MIGRATIONS) || is(&[SCHEMAS]) || is_listed(&call.settings().migrations), "a migration or a schema"),
            (is(&CI), "a CI workflow"),
            (is(&AUTH) && !is(&NOT_AUTH), "auth logic"),
            (is_listed(&call.settings().protected_files) || file == settings::FILE, "protected by the project"),
            (is(&[BUILD]) && call.is_strict(), "a build config"),
        ];
        match kinds.iter().find(|(is, _)| *is) {
            Some((_, kind)) => reply.merge(Reply::ask(format!("{file} is {kind}, so a change to it needs approval."))),
            None => notes.extend(
                is(&[BUILD])
                    .then(|| format!("{file} is a build config. Tell the user what you change in it, and why.")),
            ),
        }
    }
    reply.merge(call.say_once(Builtin::ProtectChanges, notes)?);
    Ok(reply)
}
