#!/usr/bin/env bash
# Packs a built graft, its manual pages and its shell completions into an archive, and prints its path.
# Usage: dist.sh GRAFT FOLDER
set -euo pipefail

graft=$1 folder=$2
checkout="$(cd "$(dirname "$0")/.." && pwd)"
version=$("$graft" --version)
name="graft-${version##* }-$(uname -m)-$(uname -s | tr '[:upper:]' '[:lower:]')"
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

share="$staging/$name/share"
mkdir -p "$folder" "$staging/$name/bin" \
    "$share"/{doc/graft,bash-completion/completions,zsh/site-functions,fish/vendor_completions.d}
cp "$graft" "$staging/$name/bin/graft"
cp -R "$checkout"/{README.md,LICENSE,docs} "$share/doc/graft/"
"$graft" man --out "$share/man/man1"
"$graft" completions bash >"$share/bash-completion/completions/graft"
"$graft" completions zsh >"$share/zsh/site-functions/_graft"
"$graft" completions fish >"$share/fish/vendor_completions.d/graft.fish"
tar -C "$staging" -czf "$folder/$name.tar.gz" "$name"
echo "$folder/$name.tar.gz"
