#!/bin/bash
# Runs a program under JaCoCo's agent, and prints what became of each of its lines and branches.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
java=/usr/share/java
jars=$java/org.jacoco.core.jar:$java/asm.jar:$java/asm-commons.jar:$java/asm-tree.jar:$java/asm-analysis.jar

jar xf $java/org.jacoco.agent.jar jacocoagent.jar
javac --release 11 -proc:none -d measured "$here/Measured.java"
javac --release 17 -proc:none -cp "$jars" -d classes "$here/Report.java"
"$@" '-javaagent:jacocoagent.jar=destfile=coverage.exec,includes=Measured*' -cp measured Measured
"$@" -cp "$jars:classes" Report coverage.exec measured
