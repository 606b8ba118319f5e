#!/bin/bash
# Has Byte Buddy's agent change classes as they load and while they run, the JDK's intrinsics among them.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
java=/usr/share/java
jars=$java/byte-buddy.jar:$java/byte-buddy-agent.jar:$java/asm.jar:$java/asm-commons.jar

javac --release 17 -proc:none -cp "$jars" -d classes "$here/Driver.java"
"$@" -Dnet.bytebuddy.experimental=true -cp "$jars:classes" Driver
