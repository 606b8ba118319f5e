#!/bin/bash
# Has Maven compile, test and package a project offline, all in one JVM, and runs the jar.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
home=/usr/share/maven

cp -r "$here/project/." .
cp -rs /usr/share/maven-repo repository # Maven writes beside what it reads
"$@" -cp "$home/boot/*" -Dclassworlds.conf=$home/bin/m2.conf -Dmaven.home=$home -Dmaven.multiModuleProjectDirectory=. \
    -Dlibrary.jansi.path=$home/lib/jansi-native org.codehaus.plexus.classworlds.launcher.Launcher \
    --offline --batch-mode -Dmaven.repo.local="$PWD/repository" -DforkCount=0 package >log || { cat log >&2; exit 1; }
grep -oE 'Tests run: .*Skipped: [0-9]+$|BUILD [A-Z]+' log
"$@" -jar target/stock-1.jar
