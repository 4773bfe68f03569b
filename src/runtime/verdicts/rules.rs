//! The rules that the guards decide in code. The rules that are only a table are in `guard-rules/`.
//!
//! Users write an id in their exceptions, so it never changes.

use super::objection::Rule;

/// Defines a constant for each row, and the list of them all.
macro_rules! rules {
    ($($name:ident = $id:literal, about: $about:literal, safer: $safer:literal;)*) => {
        $(pub(in crate::runtime) const $name: Rule = Rule { id: $id, about: $about, safer: $safer };)*
        pub(in crate::runtime) const ALL: &[Rule] = &[$($name,)*];
    };
}

rules! {
    // git-guard
    SKIP_HOOKS = "git-skip-hooks",
        about: "Skipping git hooks for one commit or push",
        safer: "Run the command with the hooks on, and fix what they report. \
            If a hook itself is broken, say so and let the user decide.";
    DISARM_HOOKS = "git-disarm-hooks",
        about: "Removing, changing or redirecting git hooks",
        safer: "Leave the hooks as they are, and fix what they report. \
            If a hook itself is broken, say so and let the user decide.";

    // attribution-guard
    AI_ATTRIBUTION = "ai-attribution",
        about: "An AI trailer or footer in a commit message",
        safer: "Commit messages here carry no AI attribution, so remove that line and commit again.";

    // scratch-guard
    BROWSER_FILE = "browser-file",
        about: "A browser tool's file that would litter the work tree",
        safer: "Give an absolute path in the project's `.fnd/tmp` folder.";

    // destructive-guard: files
    REMOVE_SYSTEM = "remove-home-or-system",
        about: "Removing a home or system folder",
        safer: "Name the files or subfolders that are to go.";
    REMOVE_PROJECT = "remove-project",
        about: "Removing the whole project",
        safer: "Name the files or subfolders that are to go.";
    REMOVE_HISTORY = "remove-git-history",
        about: "Removing the repository's history",
        safer: "For a fresh history, start a branch with `git switch --orphan`.";
    REMOVE_UNKNOWN = "remove-unknown-path",
        about: "Removing a path that the command does not show",
        safer: "Print the path first, and then spell it out.";
    REMOVE_SOURCE = "remove-source",
        about: "Removing folders or local data of the project",
        safer: "Use `git rm` for what git tracks, and move the rest to a temporary folder.";
    REMOVE_OUTSIDE = "remove-outside-project",
        about: "Removing something outside the project",
        safer: "Move it to a temporary folder, from which it can be brought back.";
    OVERWRITE = "overwrite-file",
        about: "Replacing a file that git cannot bring back",
        safer: "Append to the file, edit it in place, or copy it aside first.";
    SHRED = "shred-file",
        about: "Overwriting files beyond recovery",
        safer: "Use `rm` unless the content must be unrecoverable.";
    RSYNC_DELETE = "rsync-delete-remote",
        about: "Deleting files on another machine with `rsync`",
        safer: "Add `--dry-run --itemize-changes` to see what would go.";
    MOVE_VITAL = "move-vital-folder",
        about: "Moving the project, a home or a system folder",
        safer: "Copy it, and leave the original in place.";
    PERMISSIONS_SYSTEM = "permissions-home-or-system",
        about: "Changing the permissions of a home or system folder",
        safer: "Change only the file or subfolder that needs it.";
    PERMISSIONS = "permissions-recursive",
        about: "Changing the owner or mode of a whole folder",
        safer: "Change only the files that need it, as with `chmod u+x FILE`.";
    DISK_WRITE = "disk-write",
        about: "Formatting or writing over a disk",
        safer: "Work on an image file, or give the user the command to check against `lsblk`.";
    REMOTE_SCRIPT = "remote-script",
        about: "Running a download that nobody has read",
        safer: "Save it to a file, read it, and run it in a command of its own.";

    // destructive-guard: git
    DISCARD_CHANGES = "git-discard-changes",
        about: "Discarding uncommitted changes",
        safer: "Use `git stash`, which keeps them.";
    CLEAN = "git-clean",
        about: "Deleting untracked files",
        safer: "List them with `git clean -n`, or keep them with `git stash -u`.";
    DROP_STASH = "git-drop-stash",
        about: "Deleting stashed work",
        safer: "Look at it with `git stash show -p`, or keep it with `git stash branch`.";
    DELETE_BRANCH = "git-delete-branch",
        about: "Deleting a branch or ref that may not be merged",
        safer: "Use `git branch -d`, which deletes only a merged branch.";
    DELETE_REMOTE_BRANCH = "git-delete-remote-branch",
        about: "Deleting a remote's branch",
        safer: "Check with `git branch -r --merged` that it is merged.";
    DELETE_PROTECTED = "git-delete-protected-branch",
        about: "Deleting a protected branch",
        safer: "Keep the branch, and work on another.";
    MOVE_PROTECTED = "git-move-protected-branch",
        about: "Moving or renaming a protected branch",
        safer: "Bring it up to date with `git pull --ff-only`, or work on another branch.";
    FORCE_PUSH = "git-force-push",
        about: "Forcing a remote's branch",
        safer: "Use `git push --force-with-lease` on the branch that is checked out.";
    FORCE_PROTECTED = "git-force-protected-branch",
        about: "Forcing a protected branch",
        safer: "Undo commits with `git revert`, or push another branch and open a pull request.";
    PURGE_REFLOG = "git-purge-reflog",
        about: "Removing reflog entries",
        safer: "Leave the reflog to `git gc`, which expires old entries.";
    PRUNE_COMMITS = "git-prune-commits",
        about: "Deleting unreachable commits at once",
        safer: "Use plain `git gc`, which keeps the recent ones.";
    REWRITE_HISTORY = "git-rewrite-history",
        about: "Rewriting the repository's history",
        safer: "Do it in a fresh clone, and compare the result.";

    // destructive-guard: databases
    SQL_LOSE_TABLE = "sql-lose-table",
        about: "Dropping or emptying a table or a database",
        safer: "Delete only the rows that are meant, or rename the table out of the way.";
    SQL_LOSE_DATA = "sql-lose-data",
        about: "Changing many rows, or dropping a column",
        safer: "Count the rows with `SELECT` first, or try it between `BEGIN` and `ROLLBACK`.";
    SQL_FILE = "sql-file",
        about: "Running a file of SQL that loses data",
        safer: "Dump the database first, or run the file on a new one.";
    REDIS_FLUSH = "redis-flush",
        about: "Emptying a Redis database",
        safer: "Find the keys with `--scan --pattern`, and delete only those.";
    MONGO_DROP = "mongo-drop",
        about: "Dropping or emptying a MongoDB collection",
        safer: "Delete with a filter that picks the documents that are meant.";

    // secret-guard and secret-read-guard
    WRITE_SECRET = "write-secret",
        about: "Writing a live key to a file",
        safer: "Put the value in .env, which git must ignore, and read it from the environment.";
    READ_ENV_FILE = "read-env-file",
        about: "Reading a `.env` file",
        safer: "Read `.env.example` for the names, or test for one with `grep -c '^NAME=' FILE`.";
    READ_PRIVATE_KEY = "read-private-key",
        about: "Reading a private key",
        safer: "Give the key's path to the program that needs it, or read the public key.";
    READ_CREDENTIALS = "read-credentials",
        about: "Reading the credentials of a cloud account or a registry",
        safer: "Ask the tool itself who is logged in, as with `aws sts get-caller-identity`.";

    // protect-changes
    PROTECTED_FILE = "protected-file",
        about: "Changing a file that much else rests on",
        safer: "Show the user the change, and say why it is needed.";
    PUSH_PROTECTED = "push-protected-branch",
        about: "Pushing to a protected branch",
        safer: "Push a branch of your own, and open a pull request.";

    // package-check
    UNKNOWN_PACKAGE = "unknown-package",
        about: "Installing a package that the registry does not have",
        safer: "Find the package's real name in its documentation, and do not guess another.";
    NEW_PACKAGE = "new-package",
        about: "Installing a package that is only days old",
        safer: "Check that it is the one that is meant, and not a look-alike.";

    // Every guard. No exception switches these off.
    TOO_COMPLEX = "too-complex",
        about: "A command that is past the limits of the analysis",
        safer: "Split it into smaller commands.";
    GRANT_EXCEPTION = "guard-exception",
        about: "The agent making or trusting an exception",
        safer: "Tell the user which rule is in the way; `fnd-hook explain` shows them what to write.";
    PROJECT_RULES = "guard-project-rules",
        about: "Changing the project's own guard rules",
        safer: "Show the user the change, and say why it is needed.";
    GUARD_SWITCH = "guard-switch",
        about: "Turning a guard off",
        safer: "An exception for the one rule that is in the way keeps the others on.";
    AGENT_TOOLS = "agent-tools",
        about: "A subagent going beyond its tool lists",
        safer: "Finish with the tools that you have, and tell the caller what is left to do.";
}

/// Whether an exception can switch off the rule with this id.
pub(in crate::runtime) fn takes_exceptions(id: &str) -> bool {
    ![TOO_COMPLEX, GRANT_EXCEPTION, PROJECT_RULES, GUARD_SWITCH, AGENT_TOOLS].iter().any(|rule| rule.id == id)
}
