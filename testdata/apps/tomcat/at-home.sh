#!/bin/bash
# Starts Tomcat on loopback, has it compile and serve a page, and stops it.
set -euo pipefail
here=$(dirname "$0")
export CATALINA_HOME=/usr/share/tomcat10 CATALINA_BASE=$PWD CATALINA_PID=$PWD/pid

mkdir logs temp webapps
cp -r $CATALINA_HOME/skel/conf .
cp "$here/server.xml" conf
cp -r "$here/ROOT" webapps

$CATALINA_HOME/bin/catalina.sh run >log 2>&1 &
server=$!
trap 'kill $server 2>/dev/null || true' EXIT
until grep -q 'Server startup in' log; do
    kill -0 $server || { cat log >&2; exit 1; }
    sleep 0.1
done
port=$(sed -nE 's/.*Starting ProtocolHandler.*-auto-1-([0-9]+).*/\1/p' log)

for path in '/?words=to+be+or+not+to+be' /plain.txt /absent; do
    exec 3<>"/dev/tcp/127.0.0.1/$port"
    printf 'GET %s HTTP/1.0\r\n\r\n' "$path" >&3
    tr -d '\r' <&3 | grep -E '^(HTTP/|Content-Type:|page:)'
done

kill $server
wait $server || echo "exit status $?"
grep -hoE 'SEVERE.*|Destroying ProtocolHandler' log logs/catalina.*.log | sort -u
