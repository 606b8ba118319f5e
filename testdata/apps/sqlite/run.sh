#!/bin/bash
# Drives SQLite through the Xerial JDBC driver: JNI calls into C, and calls from C back into Java.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
jar=/usr/share/java/sqlite-jdbc.jar

javac --release 17 -proc:none -cp "$jar" -d classes "$here/Driver.java"
"$@" -Djava.library.path="/usr/lib/$(uname -m)-linux-gnu/jni" -Dorg.sqlite.tmpdir=. -cp "$jar:classes" Driver
