#!/bin/sh
# Fails if go generate changes, adds or removes a file. Uncommitted work does not count.
set -eu
cd "$(dirname "$0")/.."

checksums() {
	find . \( -name .git -o -path ./bin -o -path ./dist \) -prune -o -type f -exec cksum {} + | sort -k 3
}

before=$(mktemp)
trap 'rm -f "$before"' EXIT
checksums >"$before"
"${GO:-go}" generate ./...
if ! checksums | diff "$before" - >&2; then
	echo "Generated files were stale, and are now rewritten: commit them." >&2
	exit 1
fi
