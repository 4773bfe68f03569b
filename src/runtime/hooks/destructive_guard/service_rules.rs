//! The table of tools that tear down, reset or publish something. `services` applies it.

/// One dangerous use of some programs. A list in one string holds wildcard patterns, of which one must match.
pub(super) struct Rule {
    pub(super) programs: &'static str,
    /// One list for each of several operands in a row: `["stack", "rm delete"]` would match `stack rm` and
    /// `stack delete`. Other operands may stand before and after them. With no lists, any operands match.
    pub(super) operands: &'static [&'static str],
    /// The flags of which one must be given, if the use is dangerous only with a flag.
    pub(super) flags: Option<&'static str>,
    pub(super) verdict: RuleVerdict,
    /// What the command does, as a phrase that follows "This".
    pub(super) effect: &'static str,
}

/// How the guard answers a command that matches a rule.
pub(super) enum RuleVerdict {
    Ask,
    /// The tool itself asks for confirmation. The guard refuses a command that skips that question, as with `--yes`,
    /// and asks about any other.
    DenyIfUnattended,
    /// The tool never asks for confirmation, so the guard always refuses.
    Deny,
}

const TEARS_DOWN: &str = "tears down remote resources";
const DELETES: &str = "deletes remote resources";
const SKIPS_REVIEW: &str = "changes remote resources with no review of the plan";
const RESETS: &str = "resets a database, and its data goes";
const DELETES_VOLUMES: &str = "deletes container volumes with their data";
const PUBLISHES: &str = "publishes or withdraws a release, for everyone";

/// The first rule that matches a command decides.
pub(super) const RULES: &[Rule] = &[
    // Infrastructure as code.
    Rule {
        programs: "terraform tofu terragrunt",
        operands: &["destroy"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "terraform tofu terragrunt",
        operands: &["apply"],
        flags: Some("-destroy --destroy"),
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "terraform tofu terragrunt",
        operands: &["apply"],
        flags: Some("-auto-approve* --auto-approve"),
        verdict: RuleVerdict::Ask,
        effect: SKIPS_REVIEW,
    },
    Rule {
        programs: "terraform tofu",
        operands: &["state workspace", "rm delete push"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: "changes the record of remote resources",
    },
    Rule {
        programs: "pulumi cdk cdktf sam azd",
        operands: &["destroy down delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "pulumi",
        operands: &["stack", "rm"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "pulumi",
        operands: &["up"],
        flags: Some("-y --yes"),
        verdict: RuleVerdict::Ask,
        effect: SKIPS_REVIEW,
    },
    Rule {
        programs: "serverless sls sst",
        operands: &["remove"],
        flags: None,
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    // Kubernetes.
    Rule {
        programs: "kubectl oc",
        operands: &["delete", "namespace namespaces ns namespace/* ns/* project"],
        flags: None,
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "kubectl oc",
        operands: &["delete", "all all,* *pvc* pv"],
        flags: Some("-A --all-namespaces --all"),
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "kubectl oc",
        operands: &["delete drain"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    Rule { programs: "helm", operands: &["uninstall delete"], flags: None, verdict: RuleVerdict::Ask, effect: DELETES },
    Rule {
        programs: "eksctl",
        operands: &["delete", "cluster"],
        flags: None,
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    // Cloud providers.
    Rule {
        programs: "aws",
        operands: &["s3", "rb"],
        flags: Some("--force"),
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "aws",
        operands: &["s3", "rm", "s3://*"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    Rule {
        programs: "aws",
        operands: &["s3", "rb sync mv"],
        flags: Some("--delete"),
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    Rule {
        programs: "aws",
        operands: &["delete-db-instance delete-db-cluster delete-table delete-stack delete-cluster \
                terminate-instances delete-file-system delete-user-pool"],
        flags: None,
        verdict: RuleVerdict::Deny,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "aws",
        operands: &["*", "delete-* batch-delete-* purge-* deregister-* rb"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    Rule {
        programs: "gcloud",
        operands: &["projects clusters instances databases buckets", "delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "az",
        operands: &["group aks vm server flexible-server db account cosmosdb", "delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "gcloud az doctl gsutil hcloud linode-cli wrangler railway",
        operands: &["delete delete-batch rm rb"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    // Code hosts.
    Rule {
        programs: "gh glab",
        operands: &["repo", "delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: "deletes a whole repository",
    },
    Rule {
        programs: "gh glab",
        operands: &["release secret issue gist", "delete"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    Rule {
        programs: "gh",
        operands: &["api"],
        flags: Some("DELETE -XDELETE --method=DELETE"),
        verdict: RuleVerdict::Ask,
        effect: DELETES,
    },
    // Application platforms and stores.
    Rule {
        programs: "heroku",
        operands: &["apps:destroy pg:reset addons:destroy"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "fly flyctl turso doctl",
        operands: &["destroy"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "doctl",
        operands: &["droplet cluster databases", "delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "vercel",
        operands: &["remove rm"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "netlify firebase",
        operands: &["sites:delete firestore:delete database:remove"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "supabase neonctl",
        operands: &["projects", "delete"],
        flags: None,
        verdict: RuleVerdict::DenyIfUnattended,
        effect: TEARS_DOWN,
    },
    Rule {
        programs: "shopify",
        operands: &["theme", "delete publish"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: "deletes a store's theme, or replaces its live one",
    },
    Rule {
        programs: "shopify",
        operands: &["theme", "push"],
        flags: Some("--live --allow-live --publish -l -a -p"),
        verdict: RuleVerdict::Ask,
        effect: "changes a store's live theme",
    },
    // Database migration tools.
    Rule {
        programs: "prisma",
        operands: &["migrate", "reset"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "prisma",
        operands: &["db", "push"],
        flags: Some("--accept-data-loss --force-reset"),
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule { programs: "supabase", operands: &["db", "reset"], flags: None, verdict: RuleVerdict::Ask, effect: RESETS },
    Rule {
        programs: "rails rake php artisan sail sequelize* typeorm mix knex console",
        operands: &["db:reset db:drop* db:purge db:schema:load db:truncate_all db:wipe db:migrate:reset \
                db:migrate:undo:all migrate:fresh migrate:reset migrate:refresh schema:drop ecto.drop \
                ecto.reset doctrine:*:drop"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "knex",
        operands: &["migrate:rollback"],
        flags: Some("--all"),
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "python*",
        operands: &["*manage.py", "flush reset_db"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "manage.py django-admin",
        operands: &["flush reset_db"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "alembic",
        operands: &["downgrade", "base"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "flyway liquibase sqlx diesel dbmate dotnet",
        operands: &["clean dropAll drop-all drop reset"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    Rule {
        programs: "drizzle-kit",
        operands: &["push"],
        flags: Some("--force"),
        verdict: RuleVerdict::Ask,
        effect: RESETS,
    },
    // Containers.
    Rule {
        programs: "docker podman",
        operands: &["volume", "rm remove prune"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: DELETES_VOLUMES,
    },
    Rule {
        programs: "docker podman docker-compose podman-compose",
        operands: &["down prune rm"],
        flags: Some("-v --volumes -fv -vf"),
        verdict: RuleVerdict::Ask,
        effect: DELETES_VOLUMES,
    },
    Rule {
        programs: "docker podman",
        operands: &["system", "prune reset"],
        flags: Some("-a --all -af -fa"),
        verdict: RuleVerdict::Ask,
        effect: "deletes every unused image and container",
    },
    Rule { programs: "docker podman", operands: &["push"], flags: None, verdict: RuleVerdict::Ask, effect: PUBLISHES },
    // Package registries.
    Rule {
        programs: "npm pnpm yarn bun lerna changeset cargo poetry uv hatch flit pdm deno jsr vsce ovsx",
        operands: &["publish unpublish deprecate yank"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: PUBLISHES,
    },
    Rule { programs: "twine", operands: &["upload"], flags: None, verdict: RuleVerdict::Ask, effect: PUBLISHES },
    Rule {
        programs: "gem nuget pod",
        operands: &["push yank"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: PUBLISHES,
    },
    Rule {
        programs: "dotnet",
        operands: &["nuget", "push delete"],
        flags: None,
        verdict: RuleVerdict::Ask,
        effect: PUBLISHES,
    },
    Rule { programs: "mvn mvnw", operands: &["deploy"], flags: None, verdict: RuleVerdict::Ask, effect: PUBLISHES },
    // Scheduled jobs.
    Rule {
        programs: "crontab",
        operands: &[],
        flags: Some("-r"),
        verdict: RuleVerdict::Ask,
        effect: "deletes every scheduled job",
    },
];
