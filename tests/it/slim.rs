//! `fnd-hook slim` and `fnd-hook adf`.

use serde_json::{Value, json};
use snapbox::cmd::{Command, OutputAssert};
use snapbox::str;

use crate::support::{FND_HOOK, Repo, shared};

impl Repo {
    pub(crate) fn hook(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> OutputAssert {
        Command::from_std(self.program(FND_HOOK)).args(arguments).stdin(input.as_ref().to_vec()).assert()
    }

    #[track_caller]
    pub(crate) fn hook_output(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> String {
        String::from_utf8(self.hook(arguments, input).success().get_output().stdout.clone()).unwrap()
    }
}

/// A ticket search of about 215 bytes a row.
pub(crate) fn tickets(rows: usize) -> String {
    let row = |id| {
        let status =
            json!({"name": "In Progress", "iconUrl": "https://shop.example/images/icons/statuses/in-progress.png"});
        json!({"key": format!("SHOP-{id}"), "self": format!("https://shop.example/rest/api/3/issue/{id}"), "fields": {"summary": format!("Ticket {id}"), "status": status}})
    };
    json!({"issues": (0..rows).map(row).collect::<Vec<_>>()}).to_string()
}

#[test]
#[ignore = "corpus"]
fn the_samples_of_the_corpus_shrink_and_come_back() {
    let repo = Repo::empty();
    let targets = [
        ("jira-projects", 24, 75),
        ("figma-nodes", 85, 75),
        ("github-jobs", 61, 61),
        ("github-repos", 40, 40),
        ("adf-doc", 72, 75),
    ];
    for (name, lossless, default) in targets {
        let text = std::fs::read_to_string(shared().join(format!("samples/{name}.json"))).unwrap();
        let (packed, slimmed) = (repo.hook_output(&["slim", "--lossless"], &text), repo.hook_output(&["slim"], &text));
        let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap().to_string();
        assert!(parsed(&repo.hook_output(&["slim", "--expand"], &packed)) == parsed(&text), "{name}");
        let saved = |output: &str| 100 * (text.len() - output.len()) / text.len();
        assert!(
            saved(&packed) >= lossless && saved(&slimmed) >= default,
            "{name}: {}, {}",
            saved(&packed),
            saved(&slimmed)
        );
        assert!(repo.hook_output(&["slim"], &slimmed) == slimmed, "{name}");
    }
}

#[test]
fn a_file_as_it_is_saved_gives_the_same_result() {
    let (repo, text) = (Repo::empty(), format!("{:#}", serde_json::from_str::<Value>(&tickets(50)).unwrap()));
    let clean = repo.hook_output(&["slim", "--lossless"], &text);
    assert_eq!(repo.hook_output(&["slim", "--lossless"], format!("\u{feff}{}", text.replace('\n', "\r\n"))), clean);
    repo.hook(&["slim"], b"\xff\xfe{\0}\0").code(2).stderr_eq("fnd-hook: the input is not UTF-8 text[..]\n");
    for unchanged in ["", "{}", "{\"cut\": [1,", "Plain prose."] {
        assert_eq!(repo.hook_output(&["slim"], unchanged), unchanged);
    }
    repo.hook(&["slim", "--jqq"], "").code(2).stdout_eq("");
    repo.hook(&["slim", "--expand"], &clean[..200]).code(2).stderr_eq("fnd-hook: [..] is cut short or was edited\n");
}

#[test]
fn what_is_left_out_of_piped_input_is_saved() {
    let (repo, text) = (Repo::empty(), tickets(1000));
    let said = String::from_utf8(repo.hook(&["slim", "--stats"], &text).success().get_output().stderr.clone()).unwrap();
    let (first, stats) = said.split_once('\n').unwrap();
    assert!(repo.read(first.strip_prefix("the original is in ").unwrap()) == text);
    assert!(stats.starts_with(&format!("slim: {} → ", text.len())) && stats.ends_with("% reduction)\n"));
}

#[test]
fn jq_answers_exactly() {
    let (repo, envelope) = (Repo::empty(), json!([{"type": "text", "text": tickets(3)}]).to_string());
    let answers = [
        (".issues[1:][].key", r#"["SHOP-1","SHOP-2"]"#),
        ("issues.0.fields | keys", r#"["status","summary"]"#),
        (r#".issues[:2][] | .["key"], .fields.summary[-1:]"#, r#"["SHOP-0","0","SHOP-1","1"]"#),
        (".issues[-1].key, .issues | length", "[6,3]"),
    ];
    answers.iter().for_each(|(filter, answer)| {
        assert_eq!(repo.hook_output(&["slim", "--jq", filter], &envelope).trim_end(), *answer)
    });
    assert_eq!(
        repo.hook_output(&["slim", "--jq", ".n"], "{\"n\":123456789012345678901234}\n{\"n\":1.50}\n"),
        "123456789012345678901234\n1.50\n"
    );
    repo.hook(&["slim", "--jq", ".isues[0]"], &envelope)
        .stdout_eq("null\n")
        .stderr_eq("--jq: `isues` is not found in the keys: issues\n");
    for unknown in [".a[", ".a,", "..", ".a | first", "map(.a)", ".a?", ".a == 1", ""] {
        repo.hook(&["slim", "--jq", unknown], "{}")
            .code(2)
            .stdout_eq("")
            .stderr_eq("fnd-hook: `--jq` does not understand [..]\n");
    }
}

#[test]
fn json_lines_give_a_profile() {
    let row = |id| {
        if id == 500 {
            "cut {".to_owned()
        } else {
            json!({"id": id, "state": (id % 2 == 0).then_some("open")}).to_string()
        }
    };
    let rows: String = (1..=2000).map(|id| row(id) + "\r\n").collect();
    Repo::empty().hook(&["slim"], rows).success().stdout_eq(str![[r#"
[fnd-slim: a profile of 1999 JSON rows, [..]
1 lines are not JSON, or are over 16 MB; the first: [500]
"id": in 1999 rows; number ×1999; 1000 or more distinct, from 1 to 2000
"state": in 1999 rows; null ×1000, string ×999; 2 distinct: "open" ×999, null ×1000
line 1: {"id":1,"state":null}
...
line 2000: {"id":2000,"state":"open"}

"#]]);
}

#[test]
fn markdown_survives_the_trip_through_adf() {
    let markdown = "## Steps\n\nSee **bold**, *this*, ~~old~~, <u>line</u>, `a|b` and [docs](https://example.com), [@Ann](mention:42), \
        [DONE](status:green), <https://example.com/card>\\\n1\\. snake_case \\*literal\\*\n\n3. Three\n   - Nested\n4. Four\n\n\
        - [x] Done\n  - [ ] Open\n\n> [!WARNING]\n> Careful\n\n> Quoted\n\n````liquid\n{{ a }}\n```\n````\n\n\
        | A | B |\n| --- | --- |\n| x\\|y<br>z |  |\n\n---\n\n![shot.png](jira-media:77)\n";
    let repo = Repo::empty();
    let document = repo.hook_output(&["adf", "from-md"], markdown.replace('\n', "\r\n"));
    assert_eq!(repo.hook_output(&["adf", "to-md"], &document), markdown);
    let comment =
        json!({"id": "9", "author": {"displayName": "Ann"}, "body": serde_json::from_str::<Value>(&document).unwrap()});
    let response = json!({"issues": {"nodes": [{"fields": {"comment": {"comments": [comment]}}}]}}).to_string();
    assert_eq!(repo.hook_output(&["adf", "to-md", "--comments"], response), format!("## Ann · 9\n\n{markdown}"));
    repo.hook(&["adf", "to-md"], "{}").code(2);
}

#[test]
fn adf_keeps_to_what_jira_accepts() {
    let document: Value =
        serde_json::from_str(&Repo::empty().hook_output(&["adf", "from-md"], "> # **`x`**\n> > deep\n\n-\n\n```\n```"))
            .unwrap();
    let paragraph = |content| json!({"type": "paragraph", "content": content});
    let code = json!([{"type": "text", "text": "x", "marks": [{"type": "code"}]}]);
    assert_eq!(
        document["content"][0]["content"],
        json!([paragraph(code), paragraph(json!([{"type": "text", "text": "deep"}]))])
    );
    assert_eq!(document["content"][1]["content"][0]["content"], json!([paragraph(json!([]))]));
    assert_eq!(document["content"][2]["content"], json!([]));
}

#[test]
fn marks_footnotes_and_linked_images_survive_conversion() {
    let repo = Repo::empty();
    let from_markdown =
        |text: &str| serde_json::from_str::<serde_json::Value>(&repo.hook_output(&["adf", "from-md"], text)).unwrap();
    let (bold, plain) = (
        json!({"type": "text", "text": "(Note)", "marks": [{"type": "strong"}]}),
        json!({"type": "text", "text": "x"}),
    );
    let glued =
        json!({"version": 1, "type": "doc", "content": [{"type": "paragraph", "content": [plain, bold, plain]}]});
    assert_eq!(from_markdown(&repo.hook_output(&["adf", "to-md"], glued.to_string())), glued);
    let converted =
        from_markdown("a[^1] [![b](https://a.example/b.png)](https://ci.example)\n\n[^1]: note").to_string();
    assert!(
        ["\"[^1]: \"", "\"note\"", "https://ci.example"].iter().all(|part| converted.contains(part)),
        "{converted}"
    );
}

#[test]
fn a_few_kilobytes_of_rows_get_a_profile_and_piped_ones_are_saved() {
    let (repo, rows) =
        (Repo::empty(), (0..400).map(|id| format!("{}\n", json!({"id": id, "level": "info"}))).collect::<String>());
    let ran = repo.hook(&["slim"], &rows).success();
    let [profile, said] =
        [&ran.get_output().stdout, &ran.get_output().stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(profile.starts_with("[fnd-slim: a profile of 400 JSON rows"), "{profile}");
    assert!(repo.read(said.trim().strip_prefix("the original is in ").unwrap()) == rows);
}

fn info_lines(count: usize) -> String {
    (0..count).map(|number| format!("2026-01-05 10:00:00 INFO step {number} of the import is done\n")).collect()
}

#[test]
fn each_python_traceback_keeps_the_frame_that_raised() {
    let traceback = |module: &str| {
        let frames = (1..=9).map(|depth| {
            format!("  File \"{module}.py\", line {depth}, in level_{depth}\n    call_{module}_{depth}()\n")
        });
        format!("Traceback (most recent call last):\n{}KeyError: 'sku'\n", String::from_iter(frames))
    };
    let log = [info_lines(100), traceback("cart"), info_lines(20), traceback("stock"), info_lines(20)].concat();
    let shown = Repo::empty().hook_output(&["slim"], log);
    for module in ["cart", "stock"] {
        assert!(shown.contains(&format!("in level_9\n    call_{module}_9()\nKeyError: 'sku'")), "{shown}");
    }
    assert!(shown.contains("lines omitted"));
}

#[test]
fn a_test_log_keeps_the_values_of_every_failed_assertion() {
    let failures = [
        "assertion `left == right` failed\n  left: 41\n right: 42\n",
        "assertion `left == right` failed\n  left: 43\n right: 44\n",
        "java.lang.AssertionError: expected:<45> but was:<46>\n",
        "java.lang.AssertionError: expected:<47> but was:<48>\n",
        "Expected: 49\nReceived: 50\n",
        "- Expected\n+ Received\n\n- 51\n+ 52\n",
    ];
    let log: String = failures.iter().map(|failure| format!("{}{failure}", info_lines(40))).collect();
    let shown = Repo::empty().hook_output(&["slim"], log + &info_lines(20));
    for number in 41..=52 {
        assert!(shown.split(|c: char| !c.is_ascii_digit()).any(|word| word == number.to_string()), "{number}: {shown}");
    }
    assert!(shown.contains("lines omitted"));
}

#[test]
fn search_hits_are_no_log() {
    for start in ["src/m7.py:10:", "logs/app.log:", "10:", "src/m7.py-10-"] {
        let hits = format!("{start}    log(INFO, 'step 7 of the import of the catalogue')\n").repeat(100);
        assert_eq!(Repo::empty().hook_output(&["slim"], &hits), hits);
    }
}

#[test]
fn the_default_output_fits_in_a_shell_tools_result_and_is_still_json() {
    fn tree(depth: usize, name: &str) -> Value {
        let children = (0..3).map(|at| tree(depth - 1, &format!("{name}.{at}")));
        json!({"name": name, "children": if depth == 0 { Vec::new() } else { children.collect() }})
    }
    for document in [tree(8, "root").to_string(), tickets(2000)] {
        let shown = Repo::empty().hook_output(&["slim"], document);
        assert!(shown.chars().count() <= 30_000 && shown.len() > 2000, "{}", shown.len());
        assert!(serde_json::from_str::<Value>(&shown).is_ok());
    }
}

#[test]
fn a_bad_filter_is_named() {
    for filter in [".a[1 2]", ".a[1-2]", r#".["a""#, r#"."a"]"#, ".a[-]", ".a[1:2:3]"] {
        let failed = Repo::empty().hook(&["slim", "--jq", filter], r#"{"a":[10,20,30]}"#).code(2);
        assert!(String::from_utf8_lossy(&failed.get_output().stderr).contains("does not understand `"), "{filter}");
    }
}

#[test]
fn json_below_a_comment_is_read_and_keeps_its_comment() {
    let repo = Repo::empty();
    let banner = "/*\n * Written by the editor\n */\n";
    let text = format!("{banner}{}\n", tickets(40));
    assert_eq!(repo.hook_output(&["slim", "--jq", ".issues[1].key"], &text), "\"SHOP-1\"\n");
    let packed = repo.hook_output(&["slim", "--lossless"], &text);
    assert!(packed.starts_with(banner) && packed.len() < text.len());
    assert_eq!(repo.hook_output(&["slim", "--expand"], &packed), text);
}

#[test]
fn a_file_that_cannot_be_shortened_is_printed_once() {
    let repo = Repo::empty();
    let prose: String = (0..400).map(|number| format!("Sentence {number} is here. ")).collect();
    repo.write("a.txt", &prose);
    assert_eq!(repo.hook_output(&["slim", "a.txt"], ""), prose);
    let second = repo.hook_output(&["slim", "a.txt"], "");
    assert!(second.lines().count() == 1 && second.len() < 200 && second.contains("--jq"), "{second}");
    repo.write("a.txt", format!("{prose}More."));
    assert!(repo.hook_output(&["slim", "a.txt"], "").ends_with("More."));
}

#[test]
fn a_pipes_original_is_saved_in_the_project_where_the_state_folder_cannot_be_written() {
    let repo = Repo::empty();
    repo.write("../home/.local/state", "not a folder");
    repo.hook(&["slim"], tickets(2000)).success().stderr_eq("the original is in [..]/work/.fnd/tmp/spills/[..]\n");
}

#[test]
fn markdown_at_the_edges_gives_only_nodes_that_the_schema_has() {
    let repo = Repo::empty();
    let blocks = |markdown: &str| {
        serde_json::from_str::<Value>(&repo.hook_output(&["adf", "from-md"], markdown)).unwrap()["content"].take()
    };
    let paragraph = |node: Value| json!({"type": "paragraph", "content": [node]});
    let status = json!({"type": "status", "attrs": {"text": "DONE", "color": "neutral"}});
    assert_eq!(blocks("[DONE](status:pink)"), json!([paragraph(status)]));
    assert_eq!(blocks("[](status:green)"), json!([]));
    assert_eq!(blocks("![a](jira-media:)"), json!([paragraph(json!({"type": "text", "text": "a"}))]));
    assert_eq!(blocks("| |\n|-|\n"), json!([]));
    let task = &blocks("- [x] a\n  ---")[0]["content"][0];
    assert_eq!((&task["attrs"]["state"], &task["content"]), (&json!("DONE"), &json!([{"type": "text", "text": "a"}])));
}
