//! `protect-changes`: asks before any tool or program changes a file that much else rests on, and before a push to
//! a protected branch.

use std::path::Path;

use anyhow::Result;

use super::destructive_guard::{is_output, is_protected_branch};
use super::migration_guard::is_migration;
use crate::analysis::shell::git::GitCommand;
use crate::analysis::shell::{ChangeKind, Script};
use crate::base::folders::readable_entries;
use crate::base::wildcard::{is_selected_by, matches_in_any_case};
use crate::project::{checkout, settings};
use crate::protocol::policy::Builtin;
use crate::protocol::reply::Reply;
use crate::runtime::call::Call;
use crate::runtime::touched_files::TouchedFile;
use crate::runtime::verdicts::Objection;
use crate::runtime::verdicts::rules::{PROTECTED_FILE, PUSH_PROTECTED};

pub(super) const MANIFESTS: &str = "{package.json,requirements*.txt,pyproject.toml,Pipfile,Cargo.toml,go.mod,Gemfile,\
    composer.json,pom.xml,build.gradle*,mix.exs}";
const LOCK_FILES: &str = "{package-lock.json,npm-shrinkwrap.json,yarn.lock,pnpm-lock.yaml,bun.lock,bun.lockb,deno.lock,\
    Cargo.lock,go.sum,composer.lock,Gemfile.lock,Pipfile.lock,poetry.lock,uv.lock,pdm.lock,mix.lock,flake.lock,\
    pubspec.lock,Podfile.lock,packages.lock.json,gradle.lockfile}";
const ENV_FILES: &str = "{.env,.env.*}";
const ENV_EXAMPLES: &str = "*.{example,sample,template,dist}";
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
const MAX_FOLDER_ENTRIES: usize = 200;

pub(super) fn objections(call: &Call<'_>) -> Vec<Objection> {
    let mut objections = Vec::new();
    for touched in call.touched_files() {
        let Some(file) = call.path_in_checkout(&touched.path) else { continue };
        // Clearing away build output changes no manifest of the project, though the output may hold copies.
        if touched.kind == ChangeKind::Removed && is_output(checkout::root_of(call.project), Path::new(&file)) {
            continue;
        }
        if let Some(kind) = protected_kind(call, &file).or_else(|| kind_held_by_folder(call, touched, &file)) {
            let objection = PROTECTED_FILE.ask(format!("changes {file}, which is {kind}"));
            objections.push(objection.about(touched.path.clone()).in_command(touched.command));
        }
    }
    if let Some(Ok(script)) = call.script() {
        objections.extend(pushes_to_protected_branches(call, script));
    }
    objections
}

fn pushes_to_protected_branches(call: &Call<'_>, script: &Script) -> Vec<Objection> {
    let mut objections = Vec::new();
    let mut switched_to = None;
    for (index, git) in
        script.commands.iter().enumerate().filter_map(|(index, one)| Some((index, GitCommand::of(one)?)))
    {
        let options = git.options();
        if matches!(&*git.verb, "switch" | "checkout") && !git.arguments.iter().any(|word| word == "--") {
            let new_branch = options.first_value(&["b", "B", "c", "C", "create"]);
            switched_to = new_branch.or(options.operands.first().copied()).map(str::to_owned);
        }
        let only_tags = options.has(&["tags"]) && options.operands.len() < 2;
        if git.verb != "push" || options.has(&["n", "dry-run"]) || only_tags {
            continue;
        }
        let current_branch = switched_to.clone().or_else(|| checkout::branch(&git.cwd)).unwrap_or_default();
        let refspecs = if options.operands.len() > 1 { &options.operands[1..] } else { &["HEAD"] };
        for refspec in refspecs {
            let branch = match refspec.rsplit(':').next().unwrap_or(refspec).trim_start_matches('+') {
                _ if options.has(&["all", "branches"]) => "*",
                "HEAD" | "@" => &current_branch,
                named => named,
            };
            if is_protected_branch(call, branch) {
                let objection = PUSH_PROTECTED.ask(format!("pushes to the protected branch `{branch}`"));
                objections.push(objection.in_command(Some(index)));
            }
        }
    }
    objections
}

/// A build config needs no approval, unless the profile is strict. The model is told to report its change.
pub(super) fn note_build_configs(call: &Call<'_>) -> Result<Reply> {
    let files = call.touched_files().iter().filter_map(|touched| call.path_in_checkout(&touched.path));
    let configs = files.filter(|file| matches_in_any_case(BUILD_CONFIGS, file) && protected_kind(call, file).is_none());
    let notes = configs.map(|file| format!("{file} is a build config. Tell the user what you change in it, and why."));
    call.say_once(Builtin::ProtectChanges, notes.collect())
}

/// For a folder that is removed, what it is if one of its entries is protected.
fn kind_held_by_folder(call: &Call<'_>, touched: &TouchedFile, folder: &str) -> Option<&'static str> {
    if touched.kind != ChangeKind::Removed {
        return None;
    }
    let entries = readable_entries(&touched.path).take(MAX_FOLDER_ENTRIES);
    // A name below each entry makes a pattern for a whole subfolder match, such as `.github/workflows/**`.
    let mut paths = entries.map(|entry| format!("{folder}/{}/file", entry.file_name().to_string_lossy()));
    paths.any(|path| protected_kind(call, &path).is_some()).then_some("a folder with protected files")
}

/// What `file` is, as a phrase that follows "is", if a change to it needs approval.
fn protected_kind(call: &Call<'_>, file: &str) -> Option<&'static str> {
    if matches_in_any_case(MANIFESTS, file) {
        Some("a dependency manifest")
    } else if matches_in_any_case(LOCK_FILES, file) {
        Some("a lock file, and its package manager's to write")
    } else if matches_in_any_case(ENV_FILES, file) && !call.is_exempt(&[ENV_EXAMPLES], file) {
        Some("a file of local secrets")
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
