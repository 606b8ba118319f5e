#!/bin/bash
# Writes a spreadsheet with Apache POI, which measures each cell's text to fit its column.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
jars=
for name in poi commons-codec commons-collections4 commons-math3; do
	jars+=/usr/share/java/$name.jar:
done

javac --release 17 -encoding UTF-8 -proc:none -cp "$jars" -d classes "$(dirname "$0")/Driver.java"
"$@" -Djava.awt.headless=true -cp "${jars}classes" Driver
