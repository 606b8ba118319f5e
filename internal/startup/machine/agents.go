package machine

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/runtime/instrument"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// prepareAgents reads the jars of -javaagent, and tells the boot loader where to look outside the image.
// As on a class path, an entry that is not there counts for nothing.
func (m *Machine) prepareAgents() error {
	h := m.Host
	m.VM.Agents = new(instrument.Agents)
	appended := slices.Clone(h.BootPath)
	for _, argument := range h.Agents {
		jar, err := instrument.ReadJar(argument, instrument.CommandLine)
		if err != nil {
			return err
		}
		m.agents = append(m.agents, jar)
		appended = append(appended, jar.BootPath...)
	}
	for _, path := range appended {
		_ = m.VM.BootPath.Add("", path)
	}
	for _, property := range h.Properties {
		module, patches, _ := strings.Cut(property.Value, "=")
		if strings.HasPrefix(property.Key, "jdk.module.patch.") && module != "" {
			for _, path := range filepath.SplitList(patches) {
				_ = m.VM.BootPath.Add(module, path)
			}
		}
	}
	if len(appended) > 0 { // the library finds resources there
		path := options.Property{Key: "jdk.boot.class.path.append", Value: strings.Join(appended, ":")}
		h.Properties = append(slices.Clip(h.Properties), path)
	}
	return nil
}

// startAgents calls their premain methods, in order.
func (m *Machine) startAgents(t *vm.Thread) error {
	for _, jar := range m.agents {
		if err := instrument.Of(m.VM).StartAtLaunch(t, jar); err != nil {
			return err
		}
	}
	return nil
}
