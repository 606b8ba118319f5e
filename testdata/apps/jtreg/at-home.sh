#!/bin/bash
# Has jtreg run a small suite, in agents that it keeps and in VMs of their own.
set -euo pipefail

status=0
jtreg -agentvm -verbose:summary -noreport -timeoutFactor:10 -workDir:work "$(dirname "$0")/suite" >log || status=$?
grep -E '^(Passed|FAILED|Error|Test results):' log | sort
echo "exit status $status"
grep -h ' runs on ' work/Forks.jtr
