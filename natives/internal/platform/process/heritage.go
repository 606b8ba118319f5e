package process

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// heritage is what a VM hands down to its children. The process's own environment stays as it is, since
// it may be a Go program's.
type heritage struct {
	host   *registry.Host
	warned sync.Once
}

const enginePrefix = options.EngineVariable + "="

func namesEngine(variable string) bool { return strings.HasPrefix(variable, enginePrefix) }

// variables returns the environment as the program sees it.
func (h *heritage) variables() []string {
	if h.host.ChildEngine == "" {
		return os.Environ()
	}
	return append(slices.DeleteFunc(os.Environ(), namesEngine), enginePrefix+h.host.ChildEngine)
}

// complete keeps a child VM on its parent's engine when a harness, such as jtreg, has emptied its environment.
func (h *heritage) complete(variables []string, program string) []string {
	if h.host.ChildEngine == "" || slices.ContainsFunc(variables, namesEngine) || !h.isOfHome(program) {
		return variables
	}
	return append(variables, enginePrefix+h.host.ChildEngine)
}

func (h *heritage) isOfHome(program string) bool {
	bin, err := os.Stat(filepath.Dir(program))
	own, ownErr := os.Stat(filepath.Join(h.host.Home, "bin"))
	return err == nil && ownErr == nil && os.SameFile(bin, own)
}

// warnOfHotSpot waits for the first child that it concerns, since most programs start none.
func (h *heritage) warnOfHotSpot(program string) {
	if h.host.NoHome == nil || !h.isOfHome(program) {
		return
	}
	h.warned.Do(func() {
		fmt.Fprintf(h.host.Stderr, "tosvm: warning: the child %s is not tosvm, since no cache can hold a home: %v\n",
			program, h.host.NoHome)
	})
}
