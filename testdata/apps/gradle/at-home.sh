#!/bin/bash
# Has one Gradle daemon do two builds offline, with a compiler, tests and a program in child VMs.
set -euo pipefail
here=$(dirname "$0")
export GRADLE_USER_HOME=$PWD/gradle-home
export OPENSHIFT_GRADLE_IP=127.0.0.1 # the one way to keep this release's sockets on loopback
export JAVA_TOOL_OPTIONS=-Djava.net.preferIPv4Stack=true # or it would send to ::1 from that address

cp -r "$here/../maven/project/src" "$here"/*.gradle .
trap 'gradle --offline --stop >/dev/null' EXIT
gradle --offline --daemon --quiet --console=plain daemon test
gradle --offline --daemon --quiet --console=plain daemon run
echo "$(sort -u daemons | wc -l) daemon"
