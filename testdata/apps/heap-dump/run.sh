#!/bin/bash
# Has a program dump its heap in three ways, and prints what VisualVM's heap library, on HotSpot, finds in each dump.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
library=/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar

javac --release 17 -proc:none -nowarn -cp "$library" -d classes "$here/Subject.java" "$here/Reader.java" 2>javac.log
"$@" -Xmx48m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=full.hprof -cp classes Subject >subject.log
for dump in all live full; do
	echo "== $dump, mode $(stat -c %a $dump.hprof)"
	java -cp "$library:classes" Reader $dump
done
