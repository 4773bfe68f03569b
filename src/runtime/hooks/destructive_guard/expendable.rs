//! Recognises the files and folders whose loss costs only the time to make them again.
//!
//! A list in one string holds wildcard patterns, set apart by spaces.

use std::path::{Path, PathBuf};

use crate::base::wildcard::matches_any;
use crate::project::checkout;

/// Folders that a build or an install makes again.
pub(super) const REGENERABLE: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache \
    .tox .nox .venv venv htmlcov *.egg-info .eggs .next .nuxt .output .svelte-kit .astro .angular .expo .turbo .vite \
    .parcel-cache .docusaurus .cache .sass-cache .nyc_output .gradle .dart_tool .terraform .serverless .vercel \
    .wrangler .shopify .yarn .pnpm-store Pods DerivedData _build _site .build cmake-build-* storybook-static \
    playwright-report test-results fnd-tmp .playwright-mcp zig-cache .zig-cache .tmp blob-report CMakeFiles .cxx \
    .hypothesis .ipynb_checkpoints .nx .swc .stack-work dist-newstyle elm-stuff .elixir_ls";
/// Folders that are output, except inside a source folder, where they may well be source.
const USUALLY_OUTPUT: &str = "dist dist-* build out target coverage tmp temp cache obj deps vendor logs log";
const SOURCE_FOLDERS: &str = "src app lib";
/// Files that tools and editors leave behind.
pub(super) const LITTER: &str = "*.log *.log.* *.pyc *.pyo *.tmp *.bak *.orig *.rej *.swp *~ *.o *.obj *.class *.map \
    *.tgz *.whl *.tsbuildinfo *.pid *.lcov *.profraw *.out .DS_Store Thumbs.db .eslintcache .coverage*";
const TEMPORARY_FOLDERS: [&str; 6] =
    ["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm"];
const CACHES_IN_HOME: [&str; 7] = [
    ".cache",
    ".npm",
    ".cargo/registry",
    ".gradle/caches",
    ".m2/repository",
    "Library/Caches",
    "Library/Developer/Xcode/DerivedData",
];
/// Where container images keep their copy of a project.
const PROJECTS_IN_CONTAINERS: [&str; 5] = ["/app", "/code", "/workspace", "/usr/src/app", "/var/www/html"];

/// A build tool's `folders` are output wherever they are, if one of its `project_files` stands beside them.
struct ToolOutput {
    folders: &'static str,
    project_files: &'static str,
}

const TOOL_OUTPUTS: [ToolOutput; 4] = [
    ToolOutput { folders: "bin obj", project_files: "*.csproj *.fsproj *.vbproj" },
    ToolOutput { folders: "build", project_files: "build.gradle build.gradle.kts CMakeLists.txt pubspec.yaml" },
    ToolOutput { folders: "target", project_files: "Cargo.toml pom.xml" },
    ToolOutput { folders: "dist coverage", project_files: "package.json" },
];

/// Whether `relative_path`, which starts at the `project`'s folder, is a folder of build output or lies in one.
pub(in crate::runtime::hooks) fn is_output(project: &Path, relative_path: &Path) -> bool {
    let names: Vec<_> = relative_path.iter().map(|name| name.to_string_lossy()).collect();
    let mut names_above_source = names.iter().take_while(|name| !is_source_folder(name, relative_path));
    let mut folders = relative_path.ancestors().take(names.len());
    names.iter().any(|name| matches_any(REGENERABLE, name))
        || names_above_source.any(|name| matches_any(USUALLY_OUTPUT, name))
        || folders.any(|folder| stands_beside_its_project_file(&project.join(folder)))
}

/// Whether the folder `name`, which is a part of `path`, holds source.
fn is_source_folder(name: &str, path: &Path) -> bool {
    // Gradle's main module is named `app`.
    let is_gradle_module = name == "app" && path.ends_with("app/build");
    matches_any(SOURCE_FOLDERS, name) && !is_gradle_module
}

fn stands_beside_its_project_file(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    TOOL_OUTPUTS.iter().any(|tool| matches_any(tool.folders, &name) && has_sibling(folder, tool.project_files))
}

/// Whether the name of anything beside `folder` matches one of `patterns`.
fn has_sibling(folder: &Path, patterns: &str) -> bool {
    let Ok(entries) = folder.with_file_name("").read_dir() else { return false };
    entries.flatten().any(|entry| matches_any(patterns, &entry.file_name().to_string_lossy()))
}

/// Whether `path` is in a temporary folder, and neither lies in the project's checkout nor contains it.
pub(super) fn is_scratch(path: &Path, project: &Path) -> bool {
    let checkout = checkout::root_of(project);
    let overlaps_project = path.starts_with(checkout) || checkout.starts_with(path);
    is_temporary(path, &home_folder()) && !overlaps_project
}

/// Whether `path` lies below a temporary folder. The home folder may itself be there, as `/tmp/me` is. Then
/// the files in the home folder do not count as temporary, except for those in a temporary folder of its own.
pub(super) fn is_temporary(path: &Path, home: &Path) -> bool {
    let mut folders = TEMPORARY_FOLDERS.iter().map(PathBuf::from).chain([std::env::temp_dir()]);
    let is_below_one = folders.any(|folder| path.starts_with(&folder) && path != folder);
    let mut own_folders = [home.join("tmp"), std::env::temp_dir()].into_iter();
    let is_in_own_folder = own_folders.any(|folder| path.starts_with(&folder) && !home.starts_with(&folder));
    let is_personal = path.starts_with(home) && !is_in_own_folder;
    is_below_one && !is_personal
}

/// Whether `path` is in a tool's cache in the home folder, or is output in a container.
pub(super) fn is_cache_elsewhere(path: &Path, home: &Path) -> bool {
    let is_cache = CACHES_IN_HOME.iter().any(|cache| path.starts_with(home.join(cache)));
    let mut projects = PROJECTS_IN_CONTAINERS.iter().map(Path::new);
    is_cache
        || projects
            .any(|project| path.strip_prefix(project).is_ok_and(|relative_path| is_output(project, relative_path)))
}

/// The user's home folder, or `/root` if it is not known.
pub(super) fn home_folder() -> PathBuf {
    std::env::home_dir().unwrap_or_else(|| "/root".into())
}
