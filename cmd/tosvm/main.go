// Command tosvm runs Java programs. It takes java's command line: see tosvm --help.
//
// Two environment variables serve those who work on the VM itself:
//
//	TOSVM_CPUPROFILE=FILE   write a Go CPU profile of the run, for go tool pprof
//	TOSVM_GOSTACK=1         add Go's stack to the report of an internal fault
package main

import (
	"os"

	"github.com/tosvm/tosvm/internal/launcher"
)

func main() { os.Exit(launcher.Main(os.Args[1:], nil)) }
