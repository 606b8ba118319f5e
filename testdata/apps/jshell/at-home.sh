#!/bin/bash
# Types a session into JShell, which runs the snippets in a child VM.
set -euo pipefail

jshell -J-Djava.util.prefs.userRoot=. -R-Dgiven=remote - <"$(dirname "$0")/session.jsh" || echo "exit status $?"
