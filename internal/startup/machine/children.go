package machine

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/tosvm/tosvm/internal/loading/jdk"
	"github.com/tosvm/tosvm/internal/startup/home"
	"github.com/tosvm/tosvm/internal/startup/tiers"
)

// settleChildren decides what runs when the program starts the java of java.home, and on which engine.
func (c *Config) settleChildren(library jdk.JDK, spec tiers.Spec) {
	c.Home = cmp.Or(library.Via, library.Home)
	// A launcher names its own home. One that is only in the environment may lead to another executable.
	if c.Executable != "" && c.JavaHome == "" {
		cached, err := home.Cached(c.Executable, library, os.Getenv)
		c.Home = cmp.Or(cached, c.Home)
		if err != nil && library.Via == "" {
			c.NoHome = err
		}
	}
	// A strategy is compiled into this executable, and no other knows it.
	if c.Home == library.Home || spec.Strategy != nil && c.Executable == "" {
		return
	}
	c.ChildEngine = c.Engine
	if whole, err := filepath.Abs(spec.SupersFile); err == nil && spec.SupersFile != "" {
		spec.SupersFile = whole // the child may start in another folder
		c.ChildEngine = spec.String()
	}
}
