// Package platform holds the natives that reach the operating system: files,
// channels, sockets, processes and compression. Each Java class has a file.
package platform

import (
	"github.com/tosvm/tosvm/internal/host"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// Register adds the package's natives to the table of one VM.
func Register(_ *registry.Table, _ *host.Host) {}
