// Package lang holds the natives that need the VM's insides: java.lang, its
// reflection and method handles, and Unsafe. Each Java class has a file.
package lang

import (
	"github.com/tosvm/tosvm/internal/host"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// Register adds the package's natives to the table of one VM.
func Register(_ *registry.Table, _ *host.Host) {}
