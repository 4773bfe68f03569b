//! The plugin's `review-state.sh`, which remembers a review and lists what the commit after it is to hold.

use super::project::Project;
use super::transcript::{Transcript, run};
use crate::support::{checkout, snapshot};

fn review_state(project: &Project, arguments: &str) -> Transcript {
    let script = checkout().join("source-plugin/fnd/scripts/review-state.sh");
    run(project.repo.program("sh").arg(script).args(arguments.split(' '))).ok()
}

#[test]
fn the_commit_is_offered_every_reviewed_file_whatever_is_staged() {
    let project = Project::with_theme();
    let change = checkout().join("tests/fixtures/theme/change");
    project.repo.copy_in(&change, ".");
    project.repo.git("add sections/faq.liquid assets/faq.css");
    project.repo.write(".env.local", "KEY=1");
    review_state(&project, "record done");
    let listed = review_state(&project, "uncommitted").text;
    assert_eq!(listed.lines().collect::<Vec<_>>(), snapshot(&change).keys().collect::<Vec<_>>());
}

#[test]
fn the_marker_is_outside_gits_folder_and_an_older_one_still_counts() {
    let project = Project::with_theme();
    project.repo.write("assets/new.css", "");
    let git_folder = snapshot(&project.repo.path(".git"));
    review_state(&project, "record done");
    assert_eq!(snapshot(&project.repo.path(".git")), git_folder);
    assert_eq!(project.repo.git("status --porcelain"), "?? assets/new.css\n");
    review_state(&project, "status").says("state=current\n");

    std::fs::rename(project.repo.path(".fnd/tmp/review"), project.repo.path(".git/.fnd-review")).unwrap();
    review_state(&project, "status").says("state=current\n").says("correctness=done\n");
    project.repo.write("assets/new.css", "a {}");
    review_state(&project, "status").says("state=stale\n");
}
