package cli

import (
	"flag"
	"fmt"

	"github.com/tosvm/tosvm/internal/tiers"
)

func (lab *Lab) engines(flags *flag.FlagSet, args []string) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() > 0 {
		return fmt.Errorf("engines takes no argument, and got %q", flags.Arg(0))
	}
	for _, spec := range tiers.All() {
		fmt.Fprintln(lab.Stdout, spec)
	}
	return nil
}
