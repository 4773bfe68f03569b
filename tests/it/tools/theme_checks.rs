//! The commands that look only at a theme's files: `schema-diff`, `locales` and `theme-json check`.

use snapbox::{assert_data_eq, str};

use super::project::Project;
use crate::support::checkout;

const BANNER: &str = "sections/banner.liquid";

#[test]
fn a_sound_change_passes_every_check_however_its_files_are_saved() {
    let project = Project::with_theme();
    project.repo.copy_in(&checkout().join("tests/fixtures/theme/change"), ".");
    project.edit("templates/page.json", "\"main\"\n  ]", "\"main\", // The page itself\n  ],");
    project.edit(BANNER, "<div", "{% comment %}{% schema %}not JSON{% endschema %}{{ 'a.b' | t }}{% endcomment %}<div");
    project.edit(BANNER, "\"type\": \"select\"", "\"type\": \"radio\"");
    project.edit(BANNER, "\"step\": 4", "\"step\": 2");
    for file in [BANNER, "templates/index.json", "locales/fr.json"] {
        project.repo.write(file, format!("\u{feff}{}", project.repo.read(file).replace('\n', "\r\n")));
    }
    project.run("schema-diff").ok().says("breaking=0\n").lacks("change=");
    project.run("locales").ok().says("problems=0\n");
    project.run("theme-json check").ok().says("problems=0\n");
}

#[test]
fn each_change_that_breaks_saved_content_is_listed_with_its_uses() {
    let project = Project::with_theme();
    project.repo.git("tag v1");
    project.edit(BANNER, "\"id\": \"heading\"", "\"id\": \"title\"");
    project.edit(BANNER, "\"value\": \"center\"", "\"value\": \"middle\"");
    project.edit(BANNER, "\"max\": 100", "\"max\": 40");
    project.edit(BANNER, "\"default\": 40", "\"default\": 20");
    project.edit(BANNER, "\"text\",\n          \"id\": \"text\"", "\"richtext\", \"id\": \"text\"");
    project.edit(BANNER, "\"presets\"", "\"max_blocks\": 2, \"disabled_on\": {\"groups\": [\"*\"]}, \"presets\"");
    project.edit("config/settings_schema.json", "\"step\": 100", "\"step\": 200");
    project.repo.remove("sections/main-page.liquid");
    project.repo.commit("Upgrade");
    let listed = project.run("schema-diff v1 HEAD").fails(1, "breaking_changes").text;
    assert_data_eq!(
        &listed,
        str![[r#"
from=[..]
change=range_narrowed file=config/settings_schema.json setting=page_width before="1000 to 1600 in steps of 100" after="1000 to 1600 in steps of 200" used_in=config/settings_data.json
change=setting_removed file=sections/banner.liquid setting=heading before=text used_in=templates/index.json
change=option_removed file=sections/banner.liquid setting=align before=center after=left,middle used_in=templates/index.json
change=range_narrowed file=sections/banner.liquid setting=padding before="0 to 100 in steps of 4" after="0 to 40 in steps of 4" used_in=templates/index.json
change=default_changed file=sections/banner.liquid setting=padding before=40 after=20 used_in=none
change=max_blocks_lowered file=sections/banner.liquid after=2 used_in=templates/index.json
change=placement_narrowed file=sections/banner.liquid before=anywhere after=[..] used_in=templates/index.json
change=setting_type_changed file=sections/banner.liquid block=line setting=text before=text after=richtext used_in=templates/index.json
change=removed file=sections/main-page.liquid used_in=templates/page.json
breaking=8
...
"#]]
    );
    assert_eq!(project.run("schema-diff").text, listed);
    project.run("schema-diff v9").fails(1, "ref_not_found");
}

#[test]
fn a_block_may_become_a_theme_block_but_not_go() {
    let project = Project::with_theme();
    let schema = |json: &str| format!("{{%- schema -%}}{json}{{%- endschema -%}}");
    project.repo.write("sections/a.liquid", schema(r#"{"blocks": [{"type": "b", "name": "B"}, {"type": "@app"}]}"#));
    project.repo.commit("Add a section");
    project.repo.write("sections/a.liquid", schema(r#"{"blocks": [{"type": "@theme"}, {"type": "@app"}]}"#));
    project.run("schema-diff HEAD").exits(1).says("change=removed file=sections/a.liquid block=b ");
    project.repo.write("blocks/b.liquid", schema("{}"));
    project.run("schema-diff HEAD").ok();
    project.repo.write("sections/a.liquid", schema(r#"{"blocks": [{"type": "b"}]}"#));
    project.run("schema-diff HEAD").exits(1).says("change=block_not_accepted file=sections/a.liquid block=@app ");
    project.repo.write("sections/a.liquid", schema("{"));
    project.run("schema-diff HEAD").fails(1, "schema_unreadable").lacks("change=");
}

#[test]
fn locale_problems_are_listed_for_the_theme_or_for_the_branch() {
    let project = Project::with_theme();
    project.repo.write("locales/de.json", r#"{"general": {"skip": "Weiter", "old": "Alt"}}"#);
    project.repo.commit("Add German");
    project.edit("locales/en.default.json", "\"Skip to content\"", "\"Skip\", \"hello\": \"Hello {{ name }}\"");
    project.edit("locales/fr.json", "\"Aller au contenu\"", "\"Passer\", \"hello\": \"Bonjour {{ nom }}\"");
    project.edit(BANNER, "t:labels.heading", "t:labels.title");
    project.edit(BANNER, "'cart.items' | t", "\"cart.lines\"|t");
    assert_data_eq!(
        project.run("locales --since HEAD").fails(1, "locale_problems").text,
        str![[r#"
problem=missing key=general.hello files=locales/de.json detail="Hello {{ name }}"
problem=outdated key=general.skip files=locales/de.json detail=Skip
problem=undefined key=cart.lines files=sections/banner.liquid detail=
problem=undefined key=labels.title files=sections/banner.liquid detail=
problem=wrong_placeholders key=general.hello files=locales/fr.json detail="Hello {{ name }}"
problems=5
...
"#]]
    );
    project.run("locales").says("problem=missing key=cart.items ").says("problem=not_in_default key=general.old ");
    project.repo.write("locales/fr.json", "{'a': 1}");
    project.run("locales").says("problem=not_json key=. files=locales/fr.json");
}

#[test]
fn json_that_shopify_would_refuse_is_named_with_its_place() {
    let project = Project::with_theme();
    let template = r#"/* A banner */ {
      "sections": {
        "a": {"type": "banner", "settings": {"align": "right", "padding": 41, "heading": "{{ shop.name }}", "old": 1},
              "blocks": {"b": {"type": "quote"}, "c": {"type": "shopify://apps/x/blocks/y/1"}}, "block_order": ["b", "c"]},
        "z": {"type": "gone"}, "z": {"type": "gone"}
      },
      "order": ["a", "x"]
    }"#;
    project.repo.write(".fnd/tmp/copy.json", template);
    project.repo.write("templates/page.json", "{\n  \"order\": [1 2]}");
    project.edit(BANNER, "\"step\": 4", "\"step\": 0.5");
    project.edit(BANNER, "\"default\": \"left\"", "\"default\": \"top\"");
    project.edit(".fnd/tmp/copy.json", "41", "41.2");
    let checked = project.run(&format!("theme-json check .fnd/tmp/copy.json templates/page.json {BANNER}"));
    assert_data_eq!(
        checked.fails(1, "invalid_theme_json").text,
        str![[r#"
problem=repeated_key file=.fnd/tmp/copy.json at=.sections.z detail="only the last counts"
problem=wrong_order file=.fnd/tmp/copy.json at=.order detail="`x` has no entry"
problem=wrong_order file=.fnd/tmp/copy.json at=.order detail="`z` is not listed"
problem=unknown_type file=.fnd/tmp/copy.json at=.sections.a.blocks.b detail="the theme has no `quote` for this place"
problem=invalid_value file=.fnd/tmp/copy.json at=.sections.a.align detail="[..]right[..] is not one of the options"
problem=invalid_value file=.fnd/tmp/copy.json at=.sections.a.padding detail="41.2 is not within 0 to 100 in steps of 0.5"
problem=unknown_setting file=.fnd/tmp/copy.json at=.sections.a.old detail="sections/banner.liquid has no such setting"
problem=unknown_type file=.fnd/tmp/copy.json at=.sections.z detail="the theme has no `gone` for this place"
problem=not_json file=templates/page.json at=. detail="[..]line 2[..]"
problem=invalid_setting file=sections/banner.liquid at=schema.align detail="the default [..]top[..] is not one of the options"
problem=invalid_setting file=sections/banner.liquid at=schema.padding detail="the range 0 to 100 in steps of 0.5 has 201 values, and must have 3 to 101"
checked=3
problems=11
...
"#]]
    );
}
