#!/bin/bash
# Mocks final classes with Mockito's inline mock maker, which attaches through a child process, and then by itself.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
java=/usr/share/java
jars=$java/byte-buddy.jar:$java/byte-buddy-agent.jar:$java/asm.jar:$java/asm-commons.jar
jars=$jars:$java/mockito-core.jar:$java/objenesis.jar

# This Mockito cannot read the attributes of nests.
javac --release 10 -proc:none -cp "$jars" -d classes "$here/Driver.java"
mkdir classes/mockito-extensions
echo mock-maker-inline >classes/mockito-extensions/org.mockito.plugins.MockMaker
for self in false true; do
    "$@" -Djdk.attach.allowAttachSelf=$self -Dnet.bytebuddy.experimental=true -cp "$jars:classes" Driver
done
