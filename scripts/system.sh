# What the scripts that install packages share.

has() { command -v "$1" >/dev/null; }

fail() {
	echo "$*" >&2
	exit 1
}

as_root() {
	echo "+ $*" >&2
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif has sudo; then
		sudo "$@"
	else
		fail "That needs root, and there is no sudo. Run it as root, or install the package yourself."
	fi
}
