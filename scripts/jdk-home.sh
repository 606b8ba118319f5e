#!/bin/sh
# Prints the folder of a JDK of one release. If none is installed, it gets one
# from conda-forge into bin/tools, or else from Debian's packages.
set -eu
. "$(dirname "$0")/system.sh"

release=${1:?Usage: $0 RELEASE}
own=$(cd "$(dirname "$0")/.." && pwd)/bin/tools/jdk-$release

print_home() {
	for home in "${JAVA_HOME:-}" /usr/lib/jvm/* "$own/lib/jvm"; do
		if [ -x "$home/bin/javac" ] && grep -qs "^JAVA_VERSION=\"$release[.\"]" "$home/release"; then
			echo "$home"
			exit 0
		fi
	done
}

print_home
echo "No JDK $release was found: installing one." >&2
if has micromamba; then
	micromamba create --quiet --yes --prefix "$own" --channel conda-forge "openjdk=$release" >&2
elif has apt-get; then
	as_root apt-get update -qq >&2
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "openjdk-$release-jdk-headless" >&2 || true
fi
print_home
fail "Install a JDK $release under /usr/lib/jvm, or install micromamba."
