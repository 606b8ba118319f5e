#!/bin/bash
# Starts Clojure, which compiles each form of a script to class files and runs it.
# Usage: run.sh JVM [jvm options...], from an empty folder.
set -euo pipefail
here=$(dirname "$0")
jars=/usr/share/java

"$@" -cp "$jars/clojure.jar:$jars/spec.alpha.jar:$jars/core.specs.alpha.jar" clojure.main "$here/script.clj"
