//! `secret-guard`: keeps live keys out of the project's files. No reply ever holds the key.

use std::path::Path;

use self::Danger::{Lesser, Live};
use crate::analysis::shell::{Command, edited_in_place};
use crate::base::paths;
use crate::base::wildcard::glob;
use crate::project::checkout;
use crate::protocol::reply::Reply;
use crate::runtime::call::{Call, Change};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Danger {
    Lesser,
    Live,
}

/// How a key starts, and the fewest characters after that. Compiling expressions would cost more than the rest of the call.
#[rustfmt::skip]
const KEYS: &[(&[&str], usize, Danger, &str)] = &[
    (&["sk_live_", "rk_live_"], 16, Live, "a Stripe live key"),
    (&["sk_test_", "rk_test_", "whsec_"], 16, Lesser, "a Stripe test or webhook key"),
    (&["sb_secret_", "sbp_"], 20, Live, "a Supabase secret key"),
    (&["AIza"], 35, Live, "a Google Cloud key"),
    (&["GOCSPX-"], 20, Live, "a Google Cloud client secret"),
    (&["sk-ant-"], 32, Live, "an Anthropic key"),
    (&["sk-proj-", "sk-svcacct-", "sk-admin-"], 32, Live, "an OpenAI key"),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 30, Live, "a GitHub token"),
    (&["glpat-", "gldt-", "glrt-"], 20, Live, "a GitLab token"),
    (&["shpat_", "shpss_", "shpca_", "shppa_", "shptka_"], 32, Lesser, "a Shopify token"),
    (&["xoxb-", "xoxp-"], 24, Lesser, "a Slack token"),
    (&["figd_", "ATATT"], 32, Lesser, "a Figma or Atlassian token"),
];
const PLACEHOLDERS: [&str; 8] =
    ["0000000000000000", "example", "xxxxxx", "your_", "your-", "placeholder", "redacted", "changeme"];
/// `service_role` in base64, at each of its three offsets.
const SERVICE_ROLE: [&str; 3] = ["c2VydmljZV9yb2xl", "NlcnZpY2Vfcm9sZ", "zZXJ2aWNlX3JvbG"];
const FOR_SECRETS: [&str; 4] = [".env", ".env.*", "*.env", "{.envrc,.dev.vars}"];
const EXAMPLES: [&str; 2] = ["*.{example,sample,template,dist}", "*.{example,sample}.*"];
const TESTS_AND_DOCS: [&str; 4] = [
    "**/{test,tests,__tests__,spec,e2e,fixtures,testdata,__mocks__,doc,docs}/**",
    "*.{md,mdx,rst,adoc}",
    "*{.test,.spec,_test,_spec}.*",
    "test_*.py",
];

pub(super) fn run(call: &Call<'_>) -> Reply {
    let mut reply = Reply::default();
    let commands = call.script().and_then(Result::ok).into_iter().flat_map(|script| &script.commands);
    let filtered: Vec<_> = commands.flat_map(written_by_filter).collect();
    call.changes().iter().chain(&filtered).filter_map(|change| judge(call, change)).for_each(|own| reply.merge(own));
    reply
}

/// What `sed`, `jq` or `yq` writes is unknown as a whole, but holds the text that it is told to put in.
fn written_by_filter(command: &Command) -> Vec<Change> {
    let arguments = command.arguments();
    let mut texts: Vec<&str> = match command.program() {
        "jq" | "yq" => arguments.iter().chain([&command.stdin]).map(String::as_str).collect(),
        "sed" | "gsed" | "perl" => {
            arguments.iter().flat_map(|word| word.split([';', '\n'])).filter_map(replacement).collect()
        }
        _ => return Vec::new(),
    };
    texts.retain(|text| !secrets(text).is_empty());
    if texts.is_empty() {
        return Vec::new();
    }
    let files = edited_in_place(command).into_iter().chain(command.writes.iter().map(|write| write.path.as_str()));
    let change =
        |path| Change { path: paths::normalise(&command.cwd, path), old: String::new(), new: texts.join("\n") };
    files.take(32).map(change).collect()
}

/// The `NEW` of `s/OLD/NEW/`.
fn replacement(script: &str) -> Option<&str> {
    let rest = script.trim_start().strip_prefix('s')?;
    let delimiter = rest.chars().next().filter(char::is_ascii_punctuation)?;
    rest.split(delimiter).nth(2)
}

fn judge(call: &Call<'_>, change: &Change) -> Option<Reply> {
    let mut found = secrets(&change.new);
    found.first()?;
    // A key that is there already is not this edit's doing, and the edit may be the one that moves it out.
    let on_disk = checkout::read(checkout::top(call.project), &change.path).unwrap_or_default();
    found.retain(|(.., key)| !on_disk.contains(key) && !change.old.contains(key));
    let (danger, kind, _) = found.into_iter().max()?;
    let real = paths::real(&change.path);
    let (name, inside) = (real.file_name()?.to_str()?, call.in_project(&real));
    if FOR_SECRETS.iter().chain(&EXAMPLES).any(|pattern| glob(pattern, name)) {
        return None;
    }
    let shown = Path::new(inside.as_deref().unwrap_or(name)).display();
    let advice = "Put the value in .env, which git must ignore, and read it from the environment.";
    Some(if danger == Lesser || TESTS_AND_DOCS.iter().any(|pattern| glob(pattern, &shown.to_string())) {
        Reply::context(format!(
            "This adds what looks like {kind} to {shown}. If it is a real one, take it out. {advice}"
        ))
    } else {
        Reply::deny(format!("This is refused: it would write {kind} to {shown}. {advice}"))
    })
}

fn secrets(text: &str) -> Vec<(Danger, &'static str, &str)> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).filter(|word| word.len() >= 20);
    // The end of `\n`, `%22` or `${NAME:-` would hide the key's start.
    let words = words
        .flat_map(|word| ["", "n", "t", "r", "-", "20", "22", "27", "3D"].map(|end| word.strip_prefix(end)))
        .flatten();
    let mut found: Vec<_> =
        words.filter_map(|word| classify(word).map(|(danger, kind)| (danger, kind, word))).collect();
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
    let after = |at: usize, bytes: usize| text[at..].get(..bytes).unwrap_or(&text[at..]).split(|c| !is_base64(c));
    for (at, _) in text
        .match_indices("PRIVATE KEY")
        .filter(|(at, _)| text[..*at].rsplit("-----").next().is_some_and(|head| head.starts_with("BEGIN")))
        .take(64)
    {
        found.extend(
            after(at, 400)
                .find(|word| word.len() >= 32 && !word.starts_with("////") && !text.contains(&format!("{word}(")))
                .map(|body| (Live, "a private key", body)),
        );
    }
    for (at, _) in ["secret_access_key", "SECRET_ACCESS_KEY", "ecretAccessKey"]
        .iter()
        .flat_map(|name| text.match_indices(name))
        .take(64)
    {
        found.extend(after(at, 80).find(|word| word.len() == 40).map(|key| (Live, "an AWS secret key", key)));
    }
    found.retain(|(.., key)| !PLACEHOLDERS.iter().any(|sign| key.to_ascii_lowercase().contains(sign)));
    found
}

fn classify(word: &str) -> Option<(Danger, &'static str)> {
    let rest = |start: &str| word.strip_prefix(start);
    // A name in code, such as `sk_live_key_for_the_shop`, has neither a digit nor a capital.
    let is_key = |rest: &str, least: usize| {
        rest.len() >= least
            && (!rest.contains(['_', '-']) || rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()))
    };
    if let Some((.., danger, kind)) = KEYS
        .iter()
        .find(|(starts, least, ..)| starts.iter().filter_map(|start| rest(start)).any(|rest| is_key(rest, *least)))
    {
        Some((*danger, kind))
    } else if rest("AKIA").or(rest("ASIA")).is_some_and(|rest| {
        rest.len() == 16 && rest.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
    }) {
        Some((Live, "an AWS access key"))
    } else if rest("sk-").is_some_and(|rest| rest.len() >= 40 && !rest.contains('-')) {
        Some((Live, "an OpenAI key"))
    } else {
        (word.starts_with("eyJ") && SERVICE_ROLE.iter().any(|role| word.contains(role)))
            .then_some((Live, "a Supabase service_role key"))
    }
}
