#!/bin/bash
# Has Maven compile, test and package a project offline. The tests run in a child VM under JaCoCo.
set -euo pipefail
here=$(dirname "$0")
jars=/usr/share/java

cp -r "$here/project/." .
cp -rs /usr/share/maven-repo repository # Maven writes beside what it reads
jar xf $jars/org.jacoco.agent.jar jacocoagent.jar # Debian has the agent, but not its plugin
mvn --offline --batch-mode -Dmaven.repo.local="$PWD/repository" \
    "-DargLine=-javaagent:jacocoagent.jar=destfile=coverage,includes=stock.*" package >log || { cat log >&2; exit 1; }
grep -oE '.* runs on .*|Tests run: .*Skipped: [0-9]+$|BUILD [A-Z]+' log
java -jar target/stock-1.jar
java -cp $jars/org.jacoco.core.jar:$jars/asm-all.jar "$here/Coverage.java" coverage target/classes
