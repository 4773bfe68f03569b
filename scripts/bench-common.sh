# shellcheck shell=sh
# Sourced by the benchmarks. Sets $root, $bin and $work, and moves to $work with a scratch home.
# FND_BENCH_BIN=DIR uses the programs in DIR and skips cargo. FND_BENCH_RUNS=N times each command N times.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

for tool in git hyperfine jq /usr/bin/time; do
  command -v "$tool" >/dev/null || fail "needs $tool"
done
case ${FND_BENCH_RUNS:-1} in 0* | *[!0-9]*) fail "FND_BENCH_RUNS must be a number from 1 up" ;; esac

root=$(cd "$(dirname "$0")/.." && pwd)
if [ -n "${FND_BENCH_BIN-}" ]; then
  bin=$(cd "$FND_BENCH_BIN" && pwd)
else
  bin=$root/target/programs
  "$root/scripts/build-programs" "$bin"
fi
export FND_BENCH_BIN="$bin"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
cd "$work" || exit

# The user's switches and state would change what is measured, and must not be written to.
for name in $(env | sed -nE '/^FND_BENCH_/d; s/^((FND|XDG|GIT|CLAUDE)_[A-Z0-9_]*)=.*/\1/p'); do
  unset "$name"
done
export HOME="$work/home"
mkdir "$HOME"

bytes() { echo $(($(wc -c <"$1"))); }
skills() { find "$@" -name SKILL.md | wc -l; }

# discard FOLDER     Prints a command that clears the way for a cold run.
# Moved away, not removed: ext4 is slow to reuse inodes that were just freed, which would drown both sides.
discard() { echo "sh -c 'if [ -d $1 ]; then mv $1 \$(mktemp -d ./old.XXXXXX); fi; sync'"; }

# ratio LABEL COMMAND BASE_LABEL BASE_COMMAND RUNS [HYPERFINE_OPTION...]
# The two take turns in up to 12 rounds, so that a slow spell of the machine hits both.
ratio() (
  label=$1 ours=$2 base_label=$3 base=$4 left=${FND_BENCH_RUNS:-$5}
  shift 5
  batch=$(((left + 11) / 12))
  times=$(mktemp -d "$work/times.XXXXXX")
  while [ "$left" -gt 0 ]; do
    [ "$batch" -le "$left" ] || batch=$left
    # Its warnings of outliers say nothing about a median.
    hyperfine -N --style none --warmup $((batch / 10)) --runs "$batch" --export-json "$times/$left.json" \
      "$@" "$ours" "$base" 2>"$times/errors" || fail "$label: $(cat "$times/errors")"
    left=$((left - batch))
  done
  jq -rs --arg name "$label" --arg base "$base_label" '
    def median(side): [.[].results[side].times[]] | sort | .[length / 2 | floor] * 1000;
    def short: if . < 0.1 then . * 10000 | round / 10000 elif . < 20 then . * 100 | round / 100 else round end;
    "\($name): \(median(0) / median(1) | short)x of \($base) (\(median(0) | short) ms, \(median(1) | short) ms)"' "$times"/*.json
)

# peak OUTPUT COMMAND...     Prints the command's peak memory.
peak() (
  output=$1
  shift
  /usr/bin/time -f %M -o "$work/peak" "$@" >"$output" || fail "failed: $*"
  awk '{ printf "%.1f MB at most\n", $1 / 1024 }' "$work/peak"
)
