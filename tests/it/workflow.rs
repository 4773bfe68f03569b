//! Runs the steps of a workflow that `init` has written, as a GitHub runner would after a checkout.

use std::path::Path;
use std::process::Output;

use serde_json::Value;

use crate::rig::json::{items, members};
use crate::support::{FND_GEN, Repo};

/// Clones `origin`, and runs the workflow there. It returns the output of the first step that fails.
/// The `fnd-gen` under test stands in for the one that the workflow downloads.
pub(crate) fn run_in_fresh_clone(origin: &Path, workflow: &str) -> Result<Repo, Output> {
    let runner = Repo::empty();
    assert!(runner.program("git").args(["clone", "--quiet"]).arg(origin).arg(".").status().unwrap().success());
    std::fs::create_dir_all(runner.path("../temp/binaries")).unwrap();
    let path = format!("{}:/usr/bin:/bin", Path::new(FND_GEN).parent().unwrap().display());

    let workflow: Value = serde_saphyr::from_str(&runner.read(&format!(".github/workflows/{workflow}"))).unwrap();
    let (_, job) = members(&workflow["jobs"]).next().unwrap();
    for step in items(&job["steps"]) {
        let Some(script) = step["run"].as_str().filter(|script| !script.starts_with("curl")) else { continue };
        let mut bash = runner.program("bash");
        bash.args(["-e", "-c", script]).env("PATH", &path).env("RUNNER_TEMP", runner.path("../temp"));
        bash.envs(members(&step["env"]).map(|(name, value)| (name, value.as_str().unwrap())));
        let output = bash.output().unwrap();
        if !output.status.success() {
            return Err(output);
        }
    }
    Ok(runner)
}
