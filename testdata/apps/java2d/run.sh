#!/bin/bash
# Draws and measures text, and filters and codes images, without a display. What it prints depends on the
# machine's fonts and libraries, so it has no recording.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail

javac --release 17 -encoding UTF-8 -proc:none -d classes "$(dirname "$0")/Driver.java"
"$@" -Djava.awt.headless=true -Xmx48m -cp classes Driver
