#!/bin/bash
# Runs an Ant build that uses the XML parser, XSLT, archives, permissions, the compiler and child VMs.
set -euo pipefail

ant --noconfig -nouserlib -silent -Dbasedir=. -f "$(dirname "$0")/build.xml"
cat report
