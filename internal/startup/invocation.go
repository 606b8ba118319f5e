package startup

import (
	"errors"
	"fmt"
	"os"

	"github.com/tosvm/tosvm/engine/strategy"
	"github.com/tosvm/tosvm/internal/startup/home"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/startup/options"
	"github.com/tosvm/tosvm/internal/startup/tiers"
)

// invocation is how this process came to be a JVM.
type invocation struct {
	executable string // empty if a launcher cannot run it
	home       string // that of the launcher which ran it, if one did
	strategies []strategy.Strategy
}

// parse reads a command line of java or of a launcher, and the engine's variable.
func (v *invocation) parse(args []string) (options.Command, error) {
	getenv := os.Getenv
	if len(args) > 0 && args[0] == home.LaunchOption {
		launch, err := home.Launched(args[1:], getenv)
		if err != nil {
			return options.Command{}, err
		}
		home.Hold(launch.Home)
		v.home = launch.Home
		args = launch.Args
		getenv = launch.Getenv
	}
	command, err := options.Parse(args, getenv)
	chosen := getenv(options.EngineVariable)
	if err != nil || command.Engine != "" || command.Help != options.Nowhere || chosen == "" {
		return command, err
	}
	if _, err := tiers.Parse(chosen, v.strategies...); err != nil {
		return command, fmt.Errorf("%w (in %s)", err, options.EngineVariable)
	}
	command.Engine = chosen
	return command, nil
}

func (v *invocation) makeHome(folder string) error {
	if v.executable == "" {
		return errors.New("this executable cannot stand for java")
	}
	library, err := machine.FindJDK(v.home)
	if err != nil {
		return err
	}
	if err := home.Make(folder, v.executable, library); err != nil {
		return err
	}
	fmt.Printf("%s now works as JAVA_HOME, on the library of JDK %s in %s\n", folder, library.Version, library.Home)
	return nil
}
