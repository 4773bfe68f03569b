#!/bin/sh
# Reads and records the once-per-branch review marker, .fnd/tmp/review.
#
# The marker fingerprints file contents rather than naming a commit: reviews
# happen before the commit, and committing or amending must not void them.
set -eu
export LC_ALL=C GIT_OPTIONAL_LOCKS=0

usage() {
  cat <<'USAGE'
usage: review-state.sh [--base REF] COMMAND

  status          print state, branch, base, files, changed and correctness
  files           list the branch's files: committed, staged, edited, untracked
  changed         list files changed since the review (all, if there was none)
  uncommitted     list the files for the next commit, without local settings
  record RESULT   mark the working tree as reviewed; RESULT is the correctness
                  pass: done, not-needed or missing

--base names the branch this one will merge into; record remembers it.
Exit status: 0 on success, 2 on any error.
USAGE
}

die() {
  printf 'review-state: %s\n' "$1" >&2
  exit 2
}

field() {
  printf '%s\n' "$recorded" | sed -n "s/^$1=//p"
}

count() {
  printf '%s' "$1" | awk 'END { print NR }'
}

# The nearest fork point from a usual trunk. A trunk is compared with its own
# remote branch, and with nothing to compare only uncommitted work counts.
guess_base() {
  best=$(git rev-parse -q --verify HEAD) || {
    git hash-object -t tree /dev/null
    return
  }
  case $branch in
    develop | main | master) set -- "origin/$branch" ;;
    *) set -- origin/HEAD origin/develop origin/main origin/master develop main master ;;
  esac
  nearest=
  for trunk; do
    # A local trunk may hold unpushed work, so its remote branch stands for it.
    git show-ref -q --verify "refs/remotes/origin/$trunk" && continue
    fork=$(git merge-base "$trunk" HEAD 2>/dev/null) || continue
    distance=$(git rev-list --count "$fork..HEAD")
    if [ -z "$nearest" ] || [ "$distance" -lt "$nearest" ]; then
      best=$fork nearest=$distance
    fi
  done
  echo "$best"
}

# Lists the files that differ from the commit $1.
list_files() {
  git -c core.quotePath=false diff --name-only --no-renames "$1" -- &&
    git -c core.quotePath=false diff --name-only --no-renames --cached "$1" -- &&
    git -c core.quotePath=false ls-files --others --exclude-standard \
      -x /.fnd/tasks -x /.fnd/tmp -x /.claude/tasks -x /.claude/tmp -x /.claude/fnd-tmp
}

# Whether the file $1 holds what is only for this checkout: keys, or a task's theme.
is_local() {
  case ${1##*/} in
    .env.example | .env.sample | .env.template) return 1 ;;
    .env | .env.*) return 0 ;;
    shopify.theme.toml) grep -q -e '# fnd:superseded' -e '# fnd:session-theme' "./$1" 2>/dev/null ;;
    *) return 1 ;;
  esac
}

list_uncommitted() {
  last=$(git rev-parse -q --verify HEAD) || last=$(git hash-object -t tree /dev/null)
  edited=$(list_files "$last") || die 'git could not list the changed files'
  printf '%s\n' "$edited" | sort -u | while IFS= read -r path; do
    [ -z "$path" ] || is_local "$path" || printf '%s\n' "$path"
  done
}

# A sandbox lets commands write here, and not in git's own folder.
prepare_folder() {
  if [ -L .fnd ] || [ -L .fnd/tmp ]; then die "$root/.fnd/tmp is reached through a link"; fi
  mkdir -p .fnd/tmp || die "cannot write to $root/.fnd/tmp"
  [ -e .fnd/tmp/.gitignore ] || [ -L .fnd/tmp/.gitignore ] || echo '*' >.fnd/tmp/.gitignore
}

# Turns each path on stdin into "file FINGERPRINT PATH".
fingerprint() {
  while IFS= read -r path; do
    [ -n "$path" ] || continue
    if [ "${path#\"}" != "$path" ]; then
      # Git quoted this name, and --stdin-paths reads that quoting.
      sum=$(printf '%s\n' "$path" | git hash-object --stdin-paths 2>/dev/null) || sum=absent
    elif [ -L "$path" ]; then
      sum=link:$(readlink "./$path" | git hash-object --stdin)
    elif [ -f "$path" ]; then
      sum=$(git hash-object -- "$path") || die "cannot read $path"
      [ ! -x "$path" ] || sum=exec:$sum
    elif [ -e "$path/.git" ]; then
      sum=repo:$(git -C "./$path" rev-parse -q --verify HEAD || :)
    else
      sum=absent
    fi
    printf 'file %s %s\n' "$sum" "$path"
  done
}

# Reviewed paths are checked too, so that a revert counts as a change.
list_changed() {
  reviewed=$(printf '%s\n' "$recorded" | sed -n 's/^file [^ ]* //p')
  current=$(printf '%s\n' "$files" "$reviewed" | sort -u | fingerprint) || return
  printf '%s\n' "$recorded" -- "$current" | awk '
    $0 == "--" { past = 1; next }
    !past { seen[$0]; next }
    !($0 in seen) && sub(/^file [^ ]* /, "")'
}

target=
if [ "${1-}" = --base ]; then
  case ${2-} in '' | -*) die '--base needs a branch or commit' ;; esac
  target=$2
  shift 2
fi
case $#:$* in
  1:status | 1:files | 1:changed | 1:uncommitted) ;;
  '2:record done' | '2:record not-needed' | '2:record missing') ;;
  1:-h | 1:--help) usage && exit ;;
  *) usage >&2 && exit 2 ;;
esac

root=$(git rev-parse --show-toplevel) || die 'run this inside a git working tree'
marker=$root/.fnd/tmp/review
cd "$root"
# A branch name cannot hold a space, so the detached key collides with none.
branch=$(git symbolic-ref -q HEAD) || branch='detached HEAD'
branch=${branch#refs/heads/}

recorded=
# Earlier releases kept the marker in git's folder. One that is committed came from someone else, and proves nothing.
stored=$marker
if [ ! -f "$marker" ] || [ -n "$(git ls-files -- .fnd/tmp/review)" ]; then
  stored=$(git rev-parse --absolute-git-dir)/.fnd-review
fi
[ ! -f "$stored" ] || recorded=$(cat "$stored") || die "cannot read $stored"
[ "$(field branch)" = "$branch" ] || recorded=

[ -n "$target" ] || target=$(field target)
if [ -n "$target" ]; then
  base=$(git merge-base -- "$target" HEAD) || die "no common commit with $target; pass another --base"
else
  base=$(guess_base)
fi
files=$(list_files "$base") || die 'git could not list the changed files'
files=$(printf '%s\n' "$files" | sort -u)

case $1 in
  files) [ -z "$files" ] || printf '%s\n' "$files" ;;
  changed) list_changed ;;
  uncommitted) list_uncommitted ;;
  status)
    changed=$(list_changed) || exit 2
    if [ -z "$recorded" ]; then
      state=none
    elif [ -n "$changed" ]; then
      state=stale
    else
      state=current
    fi
    correctness=$(field correctness)
    printf '%s\n' "state=$state" "branch=$branch" "base=$base" "files=$(count "$files")" \
      "changed=$(count "$changed")" "correctness=${correctness:-missing}"
    ;;
  record)
    sums=$(printf '%s\n' "$files" | fingerprint) || exit 2
    prepare_folder
    draft=$marker.$$
    trap 'rm -f "$draft"' EXIT
    printf '%s\n' "branch=$branch" "target=$target" "correctness=$2" "$sums" >"$draft" ||
      die "cannot write $marker"
    mv -f "$draft" "$marker" || die "cannot write $marker"
    printf 'recorded=%s\n' "$(count "$files")"
    ;;
esac
