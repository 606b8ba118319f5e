#!/bin/sh
# Installs a JDK through the system's package manager, unless one of release 17
# or later is there. It looks where tosvm does: JAVA_HOME, PATH, the usual folders.
set -eu
. "$(dirname "$0")/system.sh"

usable() {
	[ -x "$1/bin/javac" ] && [ -f "$1/lib/modules" ] && [ -f "$1/release" ] &&
		[ "$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release")" -ge 17 ] 2>/dev/null
}

present() {
	if java=$(command -v java) && usable "$(dirname "$(readlink -f "$java")")/.."; then
		return 0
	fi
	for home in /usr/lib/jvm/* /Library/Java/JavaVirtualMachines/*/Contents/Home \
		/opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
		/usr/local/opt/openjdk*/libexec/openjdk.jdk/Contents/Home \
		/home/linuxbrew/.linuxbrew/opt/openjdk*/libexec; do
		if usable "$home"; then return 0; fi
	done
	return 1
}

if [ -n "${JAVA_HOME:-}" ]; then
	usable "$JAVA_HOME" || fail "JAVA_HOME is $JAVA_HOME, which is no JDK of release 17 or later. Correct it or unset it."
	exit 0
fi
if present; then exit 0; fi

echo "No JDK of release 17 or later was found: installing one." >&2
# A distribution that has dropped 17 gives its default JDK, which is newer.
if has apt-get; then
	as_root apt-get update -qq
	package=openjdk-17-jdk-headless
	apt-get install --simulate "$package" >/dev/null 2>&1 || package=default-jdk-headless
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$package"
elif has dnf; then
	as_root dnf install -y java-17-openjdk-devel || as_root dnf install -y java-devel
elif has pacman; then
	as_root pacman -S --needed --noconfirm jdk17-openjdk
elif has apk; then
	as_root apk add openjdk17-jdk
elif has brew; then
	brew install openjdk@17
else
	fail "None of apt-get, dnf, pacman, apk and brew is here. Install a JDK 17 and set JAVA_HOME."
fi
present || fail "The package is installed, but no JDK is in the usual folders. Set JAVA_HOME."
echo "Installed a JDK." >&2
