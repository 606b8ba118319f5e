#!/bin/bash
# Runs an Ant build that uses the XML parser, XSLT, archives, permissions, a child process and the compiler.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")

"$@" -cp /usr/share/ant/lib/ant-launcher.jar -Dant.home=/usr/share/ant org.apache.tools.ant.launch.Launcher \
    -silent -Dbasedir=. -f "$here/build.xml"
cat report
