package startup

import (
	"errors"
	"fmt"
	"os"
	"runtime/pprof"

	"github.com/tosvm/tosvm/internal/runtime/profiler"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// profiles are those that are being written.
type profiles []profile

type profile struct {
	option string // the one that asked for it
	finish func() error
}

// startGo serves TOSVM_CPUPROFILE.
func (p *profiles) startGo() error {
	const variable = "TOSVM_CPUPROFILE"
	path := os.Getenv(variable)
	if path == "" {
		return nil
	}
	_ = os.Unsetenv(variable) // a child would write over the file
	file, err := os.Create(path)
	if err != nil {
		return blame(variable, err)
	}
	*p = append(*p, profile{variable, func() error {
		pprof.StopCPUProfile()
		return file.Close()
	}})
	return blame(variable, pprof.StartCPUProfile(file))
}

// startJava serves --perf-map and --cpuprofile.
func (p *profiles) startJava(m *machine.Machine, c *options.Command) error {
	if c.PerfMap {
		if err := p.startPerfMap(m); err != nil {
			return blame("--perf-map", err)
		}
	}
	if c.CPUProfile == "" {
		return nil
	}
	sampler, err := profiler.Start(m.VM, c.CPUProfile)
	if err != nil {
		return blame("--cpuprofile", err)
	}
	*p = append(*p, profile{"--cpuprofile", sampler.Close})
	return nil
}

func (p *profiles) startPerfMap(m *machine.Machine) error {
	names, err := profiler.NewPerfMap()
	if err != nil {
		return err
	}
	*p = append(*p, profile{"--perf-map", names.Close})
	if m.Tiers.Compiler == nil {
		return nil
	}
	return m.Tiers.Compiler.NameForPerf(names.Add)
}

// finish completes their files.
func (p *profiles) finish() (err error) {
	for _, one := range *p {
		err = errors.Join(err, blame(one.option, one.finish()))
	}
	return err
}

func blame(option string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", option, err)
}
