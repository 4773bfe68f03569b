//! Tools that tear down, reset or publish something outside the checkout.

use self::Level::{Always, Asks, Unattended};
use super::{Risk, ask, deny};
use crate::analysis::shell::Command;
use crate::base::wildcard::wildcard;

#[derive(Clone, Copy)]
enum Level {
    Asks,
    /// The tool itself would ask, so it is refused only with a flag that answers for the user.
    Unattended,
    /// The tool never asks.
    Always,
}

const YES: &str = "-y --yes -auto-approve --auto-approve -auto-approve=true --force -f --quiet -q --confirm --confirm=* --skip-preview --non-interactive";
const DRY_RUN: &str = "--dry-run --dry-run=client --dry-run=server --dry-run=true --dryrun --preview-only --what-if --pretend --generate-cli-skeleton";
const TEARS_DOWN: &str = "tears down remote resources";
const DELETES: &str = "deletes remote resources";
const RESETS: &str = "resets a database, and its data goes";
const VOLUMES: &str = "deletes container volumes with their data";
const PUBLISHES: &str = "publishes or withdraws a release, for everyone";

/// Programs, words that follow one another among their operands, and flags of which one must be there. `|` parts the choices.
#[rustfmt::skip]
const RULES: &[(&str, &str, &str, Level, &str)] = &[
    ("terraform|tofu|terragrunt", "destroy", "", Unattended, TEARS_DOWN),
    ("terraform|tofu|terragrunt", "apply", "-destroy|--destroy", Unattended, TEARS_DOWN),
    ("terraform|tofu|terragrunt", "apply", "-auto-approve*|--auto-approve", Asks, "changes remote resources with no review of the plan"),
    ("terraform|tofu", "state|workspace rm|delete|push", "", Asks, "changes the record of remote resources"),
    ("pulumi|cdk|cdktf|sam|azd", "destroy|down|delete", "", Unattended, TEARS_DOWN),
    ("pulumi", "stack rm", "", Unattended, TEARS_DOWN),
    ("pulumi", "up", "-y|--yes", Asks, "changes remote resources with no review of the plan"),
    ("serverless|sls|sst", "remove", "", Always, TEARS_DOWN),
    ("kubectl|oc", "delete namespace|namespaces|ns|namespace/*|ns/*|project", "", Always, TEARS_DOWN),
    ("kubectl|oc", "delete all|all,*|*pvc*|pv", "-A|--all-namespaces|--all", Always, TEARS_DOWN),
    ("kubectl|oc", "delete|drain", "", Asks, DELETES),
    ("helm", "uninstall|delete", "", Asks, DELETES),
    ("eksctl", "delete cluster", "", Always, TEARS_DOWN),
    ("aws", "s3 rb", "--force", Always, TEARS_DOWN),
    ("aws", "s3 rm s3://*", "", Asks, DELETES),
    ("aws", "s3 rb|sync|mv", "--delete", Asks, DELETES),
    ("aws", "delete-db-instance|delete-db-cluster|delete-table|delete-stack|delete-cluster|terminate-instances|delete-file-system|delete-user-pool", "", Always, TEARS_DOWN),
    ("aws", "* delete-*|batch-delete-*|purge-*|deregister-*|rb", "", Asks, DELETES),
    ("gcloud", "projects|clusters|instances|databases|buckets delete", "", Unattended, TEARS_DOWN),
    ("az", "group|aks|vm|server|flexible-server|db|account|cosmosdb delete", "", Unattended, TEARS_DOWN),
    ("gcloud|az|doctl|gsutil|hcloud|linode-cli|wrangler|railway", "delete|delete-batch|rm|rb", "", Asks, DELETES),
    ("gh|glab", "repo delete", "", Unattended, "deletes a whole repository"),
    ("gh|glab", "release|secret|issue|gist delete", "", Asks, DELETES),
    ("gh", "api", "DELETE|-XDELETE|--method=DELETE", Asks, DELETES),
    ("heroku", "apps:destroy|pg:reset|addons:destroy", "", Unattended, TEARS_DOWN),
    ("fly|flyctl|turso|doctl", "destroy", "", Unattended, TEARS_DOWN),
    ("doctl", "droplet|cluster|databases delete", "", Unattended, TEARS_DOWN),
    ("vercel", "remove|rm", "", Unattended, TEARS_DOWN),
    ("netlify|firebase", "sites:delete|firestore:delete|database:remove", "", Unattended, TEARS_DOWN),
    ("supabase|neonctl", "projects delete", "", Unattended, TEARS_DOWN),
    ("shopify", "theme delete|publish", "", Asks, "deletes a store's theme, or replaces its live one"),
    ("shopify", "theme push", "--live|--allow-live|--publish|-l|-a|-p", Asks, "changes a store's live theme"),
    ("prisma", "migrate reset", "", Asks, RESETS),
    ("prisma", "db push", "--accept-data-loss|--force-reset", Asks, RESETS),
    ("supabase", "db reset", "", Asks, RESETS),
    ("rails|rake|php|artisan|sail|sequelize*|typeorm|mix|knex|console", "db:reset|db:drop*|db:purge|db:schema:load|db:truncate_all|db:wipe|db:migrate:reset|db:migrate:undo:all|migrate:fresh|migrate:reset|migrate:refresh|schema:drop|ecto.drop|ecto.reset|doctrine:*:drop", "", Asks, RESETS),
    ("knex", "migrate:rollback", "--all", Asks, RESETS),
    ("python*", "*manage.py flush|reset_db", "", Asks, RESETS),
    ("manage.py|django-admin", "flush|reset_db", "", Asks, RESETS),
    ("alembic", "downgrade base", "", Asks, RESETS),
    ("flyway|liquibase|sqlx|diesel|dbmate|dotnet", "clean|dropAll|drop-all|drop|reset", "", Asks, RESETS),
    ("drizzle-kit", "push", "--force", Asks, RESETS),
    ("docker|podman", "volume rm|remove|prune", "", Asks, VOLUMES),
    ("docker|podman|docker-compose|podman-compose", "down|prune|rm", "-v|--volumes|-fv|-vf", Asks, VOLUMES),
    ("docker|podman", "system prune|reset", "-a|--all|-af|-fa", Asks, "deletes every unused image and container"),
    ("docker|podman", "push", "", Asks, PUBLISHES),
    ("npm|pnpm|yarn|bun|lerna|changeset|cargo|poetry|uv|hatch|flit|pdm|deno|jsr|vsce|ovsx", "publish|unpublish|deprecate|yank", "", Asks, PUBLISHES),
    ("twine", "upload", "", Asks, PUBLISHES),
    ("gem|nuget|pod", "push|yank", "", Asks, PUBLISHES),
    ("dotnet", "nuget push|delete", "", Asks, PUBLISHES),
    ("mvn|mvnw", "deploy", "", Asks, PUBLISHES),
    ("crontab", "", "-r", Asks, "deletes every scheduled job"),
];
/// After one of these, the words are its own arguments, or another program's.
const INERT_VERBS: &str =
    "help run exec logs get describe auth config view show info search install add plan diff pkg test list ls";
/// The word after one of these is a name, such as a namespace's, whatever it reads like.
const NAMING: &str = "-n --namespace --context --kube-context --cluster --profile --region -p --project --project-name --filter -F -w --workspace \
    --stack --stage -e --env --app -g --resource-group --subscription -C --prefix --cwd --dir";

fn is_any(choices: &str, word: &str) -> bool {
    choices.split(['|', ' ']).any(|choice| wildcard(choice, word))
}

pub(super) fn judge(command: &Command) -> Option<Risk> {
    let program = command.program().split('@').next().unwrap_or("");
    let mut rules = RULES.iter().filter(|rule| is_any(rule.0, program)).peekable();
    rules.peek()?;
    let arguments: Vec<_> = command.arguments().iter().map(String::as_str).take_while(|word| *word != "--").collect();
    let has = |flags: &str| arguments.iter().any(|word| is_any(flags, word));
    // `gcloud run` is a service, and not a verb.
    let is_inert = |before: &str, word: &str| {
        is_any(INERT_VERBS, word) && program != "gcloud" && (word == "run" || !is_any(NAMING, before))
    };
    let pairs = [""].into_iter().chain(arguments.iter().copied()).zip(arguments.iter().copied());
    let operands: Vec<_> = pairs
        .take_while(|(before, word)| !is_inert(before, word))
        .map(|(_, word)| word)
        .filter(|word| !word.starts_with('-'))
        .collect();
    if has(DRY_RUN)
        || arguments.last() == Some(&"help")
        || program == "cargo" && has("-n")
        || program == "dotnet" && operands.first().is_none_or(|verb| !["ef", "nuget"].contains(verb))
    {
        return None;
    }
    let is_bucket =
        |word: &&str| word.strip_prefix("gs://").is_some_and(|name| !name.trim_end_matches('/').contains('/'));
    if operands.contains(&"rm") && has("-r -R --recursive") && operands.iter().any(is_bucket) {
        return deny("deletes a whole bucket");
    }
    let (.., level, what) = rules.find(|(_, words, flags, ..)| {
        let words: Vec<_> = words.split_whitespace().collect();
        let follow = |window: &[&str]| words.iter().zip(window).all(|(choices, word)| is_any(choices, word));
        (words.is_empty() || operands.windows(words.len()).any(follow)) && (flags.is_empty() || has(flags))
    })?;
    match level {
        Always => deny(*what),
        Unattended if has(YES) || command.stdin.starts_with('y') => deny(*what),
        Unattended | Asks => ask(*what),
    }
}
