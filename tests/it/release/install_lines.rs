//! The block of install lines that `build` keeps in the README.

use crate::support::{Repo, component};

const MARKS: &str = "<!-- fnd-gen: install -->\n<!-- fnd-gen: end -->\n";

fn with_readme(config: &str, readme: &str) -> Repo {
    let repo = Repo::plugin(&[("skills/s/SKILL.md", &component("", "S."))]).config(config);
    repo.write("README.md", readme);
    repo
}

#[test]
fn only_a_marked_block_changes() {
    let mention = "Write `<!-- fnd-gen: install -->` on a line of its own.\n";
    assert_eq!(with_readme("", mention).built().read("README.md"), mention);

    let repo = with_readme("", &format!("\u{feff}Before\n{MARKS}After").replace('\n', "\r\n"));
    repo.run("check").code(1);
    let repo = repo.built();
    let readme = repo.read("README.md");
    assert!(readme.starts_with("\u{feff}Before\r\n") && readme.ends_with("end -->\r\nAfter"), "{readme}");
    assert!(readme.contains("\r\nclaude plugin install demo@demo\r\n") && !readme.replace("\r\n", "").contains('\n'));
    repo.run("check").success();
    repo.run("check --target codex").success();
}

#[test]
fn a_block_without_its_end_is_an_error() {
    let repo = with_readme("", "<!-- fnd-gen: install -->\nMy own text.\n");
    assert_eq!(repo.diagnostics(), ["error marker README.md:1"]);
}

#[test]
fn a_bump_moves_the_version_in_a_line() {
    let repo = with_readme("release.dist = { url = 'git@example.com:o/r.git', branch = 'pub' }", MARKS).built();
    repo.run("bump minor").success();
    assert!(repo.read("README.md").contains(" demo@git+ssh://git@example.com/o/r.git#pub--opencode-demo-v1.1.0\n"));
}

#[test]
fn an_address_stays_one_word() {
    let repo =
        with_readme("release.dist = { url = 'https://example.com/$(id) {ref}.git', branch = 'dist' }", MARKS).built();
    assert!(repo.read("README.md").contains("claude plugin marketplace add 'https://example.com/$(id) {ref}.git'\n"));
}

#[test]
fn an_address_without_a_server_gets_a_warning() {
    for url in ["file:///srv/r.git", "../r.git", "owner/repo"] {
        let repo = with_readme(&format!("release.dist = {{ url = '{url}', branch = 'dist' }}"), MARKS);
        assert_eq!(repo.diagnostics(), ["warning config fnd-gen.toml:1"], "{url}");
    }
}
