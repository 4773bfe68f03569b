#!/bin/sh
# Installs the programs of one fnd-gen release, after checking each against the release's SHA256SUMS.
# Usage: install.sh [--dir DIR]      this machine's programs, into ~/.local/bin by default
#        install.sh --plugins NAMES  the same, and then these plugins of ours, into every host on this machine
#        install.sh --binaries DIR   every platform's runtime programs, for `fnd-gen dist --binaries DIR`
set -eu

# The copy that is attached to a release has that release's address here.
release=${FND_GEN_RELEASE:-}
plugins_archive=fnd-plugins.tar.gz

fail() {
  echo "install.sh: $1" >&2
  exit 2
}

# The source stays on the machine, since `doctor` and `uninstall` work from it.
install_plugins() {
  source=${XDG_DATA_HOME:-$HOME/.local/share}/fnd-gen/plugins
  mkdir unpacked
  tar -xzf "$plugins_archive" -C unpacked
  mkdir -p -- "${source%/*}"
  rm -rf -- "$source"
  mv unpacked "$source"
  "$folder/fnd-gen$ending" -C "$source" install --yes --plugin="$1" </dev/null
  echo "to check the install later: fnd-gen -C '$source' doctor"
}

# In a function, so that a download that was cut short runs nothing.
main() {
  mode=${1:---dir}
  case "$mode $#" in "--dir 0" | "--dir 2" | "--binaries 2" | "--plugins 2") ;;
  *) fail "usage: install.sh [--dir DIR | --plugins NAMES | --binaries DIR]" ;; esac
  folder=${2:-$HOME/.local/bin}
  [ "$mode" != --plugins ] || folder=$HOME/.local/bin
  [ -n "$release" ] || fail "set FND_GEN_RELEASE to the address of a release's files, or use the install.sh that is attached to one"

  if [ "$mode" = --binaries ]; then
    wanted='fnd-(hook|tools)-[a-z]+-[a-z0-9_]+(\.exe)?' suffix='' ending=''
  else
    system=$(uname -s | tr '[:upper:]' '[:lower:]') ending=
    case $system in mingw* | msys* | cygwin*) system=windows ending=.exe ;; esac
    suffix=-$system-$(uname -m | sed 's/^arm64$/aarch64/; s/^amd64$/x86_64/')
    wanted="fnd-[a-z]+$suffix$ending"
  fi

  mkdir -p -- "$folder"
  folder=$(cd -- "$folder" && pwd)
  work=$(mktemp -d "$folder/.fnd-install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  fetch() { curl --fail --silent --show-error --location --retry 3 --output "$1" "$release/$1" || fail "cannot download $release/$1"; }
  fetch SHA256SUMS
  grep -E "^[0-9a-f]{64}  $wanted\$" SHA256SUMS >sums || fail "the release has no programs for this platform (${suffix#-})"
  cp sums downloads
  if [ "$mode" = --plugins ]; then
    grep -E "^[0-9a-f]{64}  $plugins_archive\$" SHA256SUMS >>downloads || fail "the release has no plugins"
  fi
  while read -r _ name; do fetch "$name"; done <downloads
  if command -v sha256sum >/dev/null; then sha256sum -c downloads >/dev/null; else shasum -a 256 -c downloads >/dev/null; fi ||
    fail "a download does not match its checksum; nothing was installed"

  while read -r _ name; do
    chmod 755 "$name"
    installed=$folder/${name%"$suffix$ending"}$ending
    mv -f "$name" "$installed"
    echo "installed $installed"
  done <sums
  case "$mode:$PATH:" in --binaries* | *":$folder:"*) ;; *) echo "add $folder to PATH" ;; esac
  [ "$mode" != --plugins ] || install_plugins "$2"
}

main "$@"
