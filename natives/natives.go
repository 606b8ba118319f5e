// Package natives is the way from Java out to Go.
package natives

import (
	"github.com/tosvm/tosvm/internal/host"
	"github.com/tosvm/tosvm/natives/internal/lang"
	"github.com/tosvm/tosvm/natives/internal/platform"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// ForHost returns the natives of one VM.
func ForHost(h *host.Host) *registry.Table {
	table := registry.New()
	lang.Register(table, h)
	platform.Register(table, h)
	return table
}
