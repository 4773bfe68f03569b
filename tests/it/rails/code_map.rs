//! The code map: each language's imports, the cache, and the hook that reads it.

use super::{Session, assert_has, eventually, repository};
use crate::rig::json::column;
use crate::support::Repo;

fn users(repo: &Repo, file: &str) -> Vec<String> {
    column(&repo.answer(&format!("map {file}"))["rows"], "user")
}

/// Asserts that `used` is used by the files whose names hold `yes`, and by no other.
#[track_caller]
fn assert_users(used: &str, files: &[(&str, &str)]) {
    let repo = repository(files);
    repo.write(used, "");
    let mut expected: Vec<_> = files.iter().map(|(path, _)| *path).filter(|path| path.contains("yes")).collect();
    expected.sort_unstable();
    assert_eq!(users(&repo, used), expected);
}

#[test]
fn javascript_and_typescript() {
    assert_users(
        "src/cart/index.ts",
        &[
            ("tsconfig.base.json", "{ // Shared\n\"compilerOptions\": {\"paths\": {\"@/*\": [\"./src/*\"]},}}"),
            ("tsconfig.json", r#"{"extends": "./tsconfig.base"}"#),
            (
                "src/yes1.ts",
                "\u{feff}import {\r\n  a,\r\n\r\n  b,\r\n} from './cart'\r\n\r\nconst x = <T>(y: T) => y\r\n",
            ),
            ("src/yes2.jsx", "export * from \"./cart/index.js\"\nconst a = <p>it's</p>"),
            ("src/yes3.cjs", "function late() {\n\n  return require('./cart')\n}\n\nlate()"),
            ("src/yes4.tsx", "const a = lazy(() => import(/* chunk */ '@/cart'))"),
            ("src/cart/yes5.ts", "import type { A } from '.'"),
            ("src/cart/deep/yes6.ts", "import a = require('..')"),
            ("src/no1.js", "// import './cart'\nconst text = `\n\nimport a from './cart'\n\n`"),
            ("src/no2.js", "import a from 'cart'\nimport b from '../../../src/cart'"),
        ],
    );
}

#[test]
fn python() {
    assert_users(
        "src/shop/cart.py",
        &[
            ("src/shop/__init__.py", ""),
            ("src/shop/yes1.py", "from . import cart as basket"),
            ("src/shop/yes2.py", "def late():\n    from .cart import (\n\n        total,\n    )\n"),
            ("src/shop/api/yes3.py", "from ..cart import *"),
            ("tests/yes4.py", "import os, shop.cart"),
            ("tests/yes5.py", "from shop.cart import total"),
            ("src/shop/no1.py", "import cart\n\"\"\"\nimport shop.cart\n\"\"\""),
            ("tests/no2.py", "from shop import other"),
        ],
    );
}

#[test]
fn rust() {
    assert_users(
        "core/src/yes/cart.rs",
        &[
            ("core/Cargo.toml", "[package]\nname = 'shop-core'"),
            ("core/src/lib.rs", "mod yes;"),
            ("core/src/yes.rs", "pub(crate) mod cart;"),
            ("core/src/yes1.rs", "use crate::{other, yes::{cart::{self, Total as Sum}}};"),
            ("core/src/yes/two.rs", "use super::cart::*;"),
            ("core/src/yes/three/mod.rs", "#[cfg(test)]\nmod tests {\n    use super::super::cart::Total;\n}"),
            ("core/tests/yes4.rs", "use shop_core::yes::cart::Total;"),
            ("app/Cargo.toml", "[package]\nname = 'app'"),
            ("app/src/main.rs", "use crate::yes::cart;\n// use shop_core::yes::cart;"),
            ("core/src/no.rs", "use crate::yes::Other;\nconst A: &str = \"use crate::yes::cart;\";"),
        ],
    );
}

#[test]
fn go() {
    assert_users(
        "api/cart/total.go",
        &[
            ("api/go.mod", "module example.com/shop\r\n"),
            (
                "api/yes1.go",
                "package main\n\nimport (\n\t\"fmt\"\n\n\tbasket \"example.com/shop/cart\"\n)\n\nfunc main() {}\n",
            ),
            ("api/web/yes2.go", "package web\nimport `example.com/shop/cart`\n"),
            ("api/no.go", "package main\nimport \"example.com/shopping/cart\"\n"),
        ],
    );
}

#[test]
fn liquid() {
    assert_users(
        "theme/snippets/price.liquid",
        &[
            ("theme/sections/yes1.liquid", "{%- render 'price', product: p -%}"),
            ("theme/blocks/yes2.liquid", "{% liquid\n  if a\n    include \"price\"\n  endif\n%}"),
            ("theme/sections/no1.liquid", "{% comment %}{% render 'price' %}{% endcomment %}{% # render 'price' %}"),
            ("theme/sections/no2.liquid", "{% render price %} render 'price'"),
            ("other/sections/no3.liquid", "{% render 'price' %}"),
        ],
    );
    let template =
        "/* Generated */ {\"sections\": {\"a\": {\"type\": \"main\", \"blocks\": {\"b\": {\"type\": \"text\"}}}}}";
    let files = [
        ("templates/customers/yes.json", template),
        ("sections/yes.liquid", "{% content_for 'block', type: 'text' %}"),
    ];
    assert_users("blocks/text.liquid", &files);
    assert_users("assets/a.css", &[("layout/yes.liquid", "{{ 'a.css' | asset_url | stylesheet_tag }}")]);
}

#[test]
fn only_what_has_changed_is_read_again() {
    let repo = repository(&[("a.js", "import './c'"), ("b.js", "// b"), ("c.js", "// c")]);
    assert_eq!(repo.answer("map")["read"], 3);
    assert_eq!(repo.answer("map")["read"], 0);
    repo.write("b.js", "import './c'");
    assert_eq!(repo.answer("map --changed b.js")["read"], 1);
    assert_eq!(users(&repo, "c.js"), ["a.js", "b.js"]);
    repo.git("checkout --quiet b.js");
    assert_eq!(users(&repo, "c.js"), ["a.js"]);
    repo.git("mv a.js moved.js");
    assert_eq!(repo.answer("map")["read"], 0, "its blob is known");
    assert_eq!(users(&repo, "c.js"), ["moved.js"]);
    repo.remove("moved.js");
    assert!(users(&repo, "c.js").is_empty());
    repo.tools(&["map", "../outside.js"]).fails(2, "outside_checkout");
    Repo::empty().tools(&["map"]).fails(1, "no_repository");
}

#[test]
fn editing_a_snippet_names_five_of_its_sections_and_a_stop_updates_the_map() {
    let repo = repository(&[("snippets/price.liquid", ""), ("snippets/badge.liquid", "")]);
    (1..=7).for_each(|number| repo.write(&format!("sections/s{number}.liquid"), "{% render 'price' %}"));
    let session = Session::started(&repo, "one");
    let note = session.write("snippets/price.liquid", "{% render 'badge' %}");
    assert_has(&note, &["used by 7 files", "sections/s1.liquid", "sections/s5.liquid and 2 more"]);
    assert_eq!(session.write("snippets/price.liquid", "{% render 'badge' %} "), "");
    session.stop();
    eventually(|| session.write("snippets/badge.liquid", "").contains("used by 1 file: snippets/price.liquid"));
}
