// Package bench is the laboratory. [Main] is the command toslab.
package bench

import (
	"os"

	"github.com/tosvm/tosvm/bench/internal/cli"
)

// Main runs toslab on the process's command line, and exits.
func Main() {
	lab := cli.Lab{Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(lab.Run(os.Args[1:]))
}
