// Package workloads holds the built-in benchmarks. Each is a class with a method
// "static long run()", and a line in checksums.txt with what that returns on HotSpot.
package workloads

import (
	"embed"
	"io/fs"
)

//go:embed *.java checksums.txt
var files embed.FS

// Files returns the Java sources and checksums.txt.
func Files() fs.FS { return files }
