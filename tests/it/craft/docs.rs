//! `fnd-tools docs`.

use crate::rails::{assert_has, repository};
use crate::rig::json::items;
use crate::support::{Repo, checkout, snapshot};

/// `page:line kind target` for each finding.
fn findings(repo: &Repo) -> Vec<String> {
    let answer = repo.answer("docs check");
    let rows =
        items(&answer["rows"]).map(|row| format!("{}:{} {} {}", row["file"], row["line"], row["kind"], row["target"]));
    rows.map(|row| row.replace('"', "")).collect()
}

#[test]
fn a_second_scaffold_changes_nothing() {
    let repo = repository(&[("ARCHITECTURE.md", "Ours.")]);
    repo.tools(&["docs", "scaffold"])
        .ok()
        .says("file=ARCHITECTURE.md status=kept")
        .says("file=AGENTS.md status=created");
    assert_has(&repo.read("AGENTS.md"), &["(ARCHITECTURE.md)", "(docs/development.md)", "(docs/decisions/README.md)"]);
    repo.tools(&["docs", "check"]).ok();
    repo.write("AGENTS.md", "Ours.");
    let before = snapshot(&repo.root);
    assert_eq!(repo.answer("docs scaffold")["changed"], false);
    assert!(snapshot(&repo.root) == before);
}

#[test]
fn nothing_is_written_through_a_link_out_of_the_checkout() {
    let repo = repository(&[]);
    repo.write("../outside/kept", "");
    repo.link("docs", "../outside");
    repo.tools(&["docs", "scaffold"]).fails(1, "outside_checkout");
    assert_eq!(snapshot(&repo.path("../outside")).len(), 1);
}

#[test]
fn renaming_a_file_names_each_page_that_cites_it() {
    let repo = repository(&[
        ("src/cart.js", "export const total = 1"),
        ("README.md", "\u{feff}See [the cart](src/cart.js).\r\n\r\n```sh\r\nnode ./src/cart.js\r\n```\r\n"),
        ("docs/a.md", "Totals are in `src/cart.js:1`.\nSo says `cart.js`.\n<a href=/src/cart.js>It</a>"),
        ("CHANGELOG.md", "Added `src/cart.js`."),
    ]);
    repo.tools(&["docs", "check"]).ok();
    let expected = [
        "README.md:1 link src/cart.js",
        "README.md:4 path src/cart.js",
        "docs/a.md:1 path src/cart.js",
        "docs/a.md:2 path cart.js",
        "docs/a.md:3 link /src/cart.js",
    ];
    std::fs::rename(repo.path("src/cart.js"), repo.path("src/basket.js")).unwrap();
    assert_eq!(findings(&repo), expected);
    repo.commit("Rename");
    assert_eq!(findings(&repo), expected);
    repo.tools(&["docs", "check"]).exits(1).says("now=src/basket.js");
    repo.write(".fnd/docs-ignore", "# Old\r\ndocs/\r\nsrc/cart.js\r\n");
    repo.tools(&["docs", "check"]).ok();
}

#[test]
fn dead_anchors_paths_and_scripts_are_found_and_examples_are_not() {
    let page = "# A `b`: c\n# A b c\n<a id=Own></a>\n\n\
        [1](#a-b-c) [2](#a-b-c-1) [3](#own) [4](my%20page.md) [5](https://example.com/a.md) [6](dist/a.js) [7](URL)\n\
        Run `npm run check`, `npm run dev` or `make all`. Create `src/mine.js`.\n\
        It has `and/or`, `lib/other.js`, `config.json` and `src/*.js`.\n\
        [8](#gone) [9](My%20Page.md)\n\
        Run `npm run verify` or `make clean`. Read `src/gone.js`.\n\
        ```\nown: all\n```\nRun `make own` or `make TARGET`.\n";
    let repo = repository(&[
        ("README.md", page),
        ("my page.md", ""),
        ("src/a.js", ""),
        (".gitignore", "dist\n"),
        ("package.json", r#"{"scripts": {"check": ""}}"#),
        ("Makefile", "all other:\n\techo clean: no\n"),
    ]);
    let expected = [
        "README.md:8 anchor #gone",
        "README.md:8 link My%20Page.md",
        "README.md:9 script npm run verify",
        "README.md:9 script make clean",
        "README.md:9 path src/gone.js",
    ];
    assert_eq!(findings(&repo), expected);
    repo.write("latin.md", b"caf\xe9");
    repo.tools(&["docs", "check"]).says("warn=latin.md is not checked").says("UTF-8");
}

#[test]
fn our_own_docs_cite_nothing_dead() {
    let mut check = Repo::empty().program(crate::support::FND_TOOLS);
    crate::tools::transcript::run(check.args(["docs", "check"]).current_dir(checkout())).ok();
}
