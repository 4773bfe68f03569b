//! The files and folders whose loss costs only the time to make them again.

use std::path::{Path, PathBuf};

use crate::base::wildcard::is_in;

/// Folders that a build or an install makes again.
pub(super) const REGENERABLE: &str = "node_modules bower_components __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .nox .venv venv htmlcov \
    *.egg-info .eggs .next .nuxt .output .svelte-kit .astro .angular .expo .turbo .vite .parcel-cache .docusaurus .cache .sass-cache \
    .nyc_output .gradle .dart_tool .terraform .serverless .vercel .wrangler .shopify .yarn .pnpm-store Pods DerivedData _build _site \
    .build cmake-build-* storybook-static playwright-report test-results fnd-tmp .playwright-mcp zig-cache .zig-cache .tmp \
    blob-report CMakeFiles .cxx .hypothesis .ipynb_checkpoints .nx .swc .stack-work dist-newstyle elm-stuff .elixir_ls";
/// The same, but inside a source folder they may well be source.
const USUALLY_OUTPUT: &str = "dist dist-* build out target coverage tmp temp cache obj deps vendor logs log";
const SOURCE_FOLDERS: &str = "src app lib";
pub(super) const LITTER: &str = "*.log *.log.* *.pyc *.pyo *.tmp *.bak *.orig *.rej *.swp *~ *.o *.obj *.class *.map *.tgz *.whl *.tsbuildinfo *.pid \
    *.lcov *.profraw *.out .DS_Store Thumbs.db .eslintcache .coverage*";
const TEMPORARY: [&str; 6] = ["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm"];
const CACHES: [&str; 7] = [
    ".cache",
    ".npm",
    ".cargo/registry",
    ".gradle/caches",
    ".m2/repository",
    "Library/Caches",
    "Library/Developer/Xcode/DerivedData",
];
/// Folders that are output wherever they are, if their tool's project file stands beside them.
const BESIDE_A_PROJECT_FILE: [(&str, &str); 4] = [
    ("bin obj", "*.csproj *.fsproj *.vbproj"),
    ("build", "build.gradle build.gradle.kts CMakeLists.txt pubspec.yaml"),
    ("target", "Cargo.toml pom.xml"),
    ("dist coverage", "package.json"),
];
/// Where images keep their copy of a project.
const IN_CONTAINERS: [&str; 5] = ["/app", "/code", "/workspace", "/usr/src/app", "/var/www/html"];

/// Whether `inside`, a path from the `project`, is a build's output or lies in it.
pub(super) fn is_output(project: &Path, inside: &Path) -> bool {
    let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
    // Gradle's main module is named `app`.
    let mut outside_source =
        names.iter().take_while(|name| !is_in(SOURCE_FOLDERS, name) || *name == "app" && inside.ends_with("app/build"));
    names.iter().any(|name| is_in(REGENERABLE, name))
        || outside_source.any(|name| is_in(USUALLY_OUTPUT, name))
        || inside.ancestors().take(names.len()).any(|folder| stands_beside_its_project_file(&project.join(folder)))
}

fn stands_beside_its_project_file(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    BESIDE_A_PROJECT_FILE.iter().filter(|(folders, _)| is_in(folders, &name)).any(|(_, files)| {
        let mut beside = folder.with_file_name("").read_dir().into_iter().flatten().flatten();
        beside.any(|entry| is_in(files, &entry.file_name().to_string_lossy()))
    })
}

pub(super) fn is_temporary(path: &Path, home: &Path) -> bool {
    let mut folders = TEMPORARY.iter().map(PathBuf::from).chain([std::env::temp_dir()]);
    folders.any(|folder| path.starts_with(&folder) && path != folder)
        && (!path.starts_with(home) || path.starts_with(home.join("tmp")))
}

/// A tool's cache in the home folder, or output in a container.
pub(super) fn is_cache_elsewhere(path: &Path, home: &Path) -> bool {
    CACHES.iter().any(|cache| path.starts_with(home.join(cache)))
        || IN_CONTAINERS
            .iter()
            .map(Path::new)
            .any(|top| path.strip_prefix(top).is_ok_and(|inside| is_output(top, inside)))
}
