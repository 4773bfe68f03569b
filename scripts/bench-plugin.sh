# shellcheck shell=sh disable=SC2034,SC2154
# Sourced after bench-common.sh. Sets up fnd, or the plugin that $plugin names, and a project, and moves there.
export CLAUDE_PLUGIN_ROOT="$work/plugin" CLAUDE_PROJECT_DIR="$work/project"
cp -R "$root/generated/claude/${plugin:-fnd}" "$CLAUDE_PLUGIN_ROOT"
case $(uname -m) in arm64 | aarch64) machine=aarch64 ;; *) machine=x86_64 ;; esac
binary=$CLAUDE_PLUGIN_ROOT/libexec/fnd-hook-$(uname -s | tr '[:upper:]' '[:lower:]')-$machine
cp "$bin/fnd-hook" "$binary"
strip "$binary"

# Hooks do little outside the projects they apply to, so this one has git, memory, a rule and a check.
mkdir -p project/src project/.claude
cd project || exit
echo 'export const total = 1;' >src/cart.js
echo '{"scripts": {"test": "node --test"}}' >package.json
printf '%s\n' '[[rules]]' 'note = "Use image_url."' "forbid = '\\bimg_url\\b'" 'files = ["*.{liquid,js}"]' >.claude/fnd.toml
# The user has a hundred guard rules of their own, of which five are about git, as the timed commands are.
mkdir -p "$HOME/.config/fnd"
for number in $(seq 100); do
  if [ $((number % 20)) = 0 ]; then program=git; else program=tool$number; fi
  cat <<EOF
[[rules]]
id = "custom-$number"
commands = ["$program release$number|retire$number --env=prod*"]
verdict = "deny"
effect = "changes what runs in production"
safer = "Use the staging environment, and let the pipeline promote it."
examples.deny = ["$program release$number --env prod"]
EOF
done >"$HOME/.config/fnd/guards.toml"
git init --quiet
"$binary" memory init >/dev/null
git add -A
git -c user.name=bench -c user.email=bench@example.com commit --quiet -m start

# event FIXTURE FILTER     Writes the payload, and sets $call to the command that answers it.
event() {
  jq --arg session "$session" '
    walk(if type == "string" then sub("^/home/dev/project"; env.CLAUDE_PROJECT_DIR) | sub("^/home/dev"; env.HOME)
      | sub("note.txt$"; "src/cart.js") else . end) | .session_id = $session | '"$2" \
    "$root/tests/fixtures/payloads/claude/$1.json" >"$HOME/event"
  call=$(jq -r --arg event "${1%%.*}" '"exec <\"$HOME/event\"; " + .hooks[$event][0].hooks[0].command | "sh -c \(@sh)"' \
    "$CLAUDE_PLUGIN_ROOT/hooks/hooks.json")
}

# verdict     Names the decision in the reply on stdin.
verdict() { jq -rs '.[0] | if . then .hookSpecificOutput.permissionDecision // "reply" else "pass" end'; }
