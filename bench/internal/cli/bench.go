package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/tosvm/tosvm/bench/internal/experiment"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// interruptedStatus is what a shell reports after Ctrl-C.
const interruptedStatus = 130

func (lab *Lab) bench(flags *flag.FlagSet, args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir := flags.String("out", "", "write to `DIR`, or resume there (default: a folder in toslab-results, named for the experiment)")
	e, err := lab.plan(ctx, flags, args)
	if err != nil {
		return err
	}
	plan, err := e.Describe()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return exitStatus(interruptedStatus)
	}
	if *dir == "" {
		*dir = filepath.Join("toslab-results", fmt.Sprintf("%.4x", sha256.Sum256(fmt.Append(nil, plan, e.Timeout))))
	}
	samples, err := lab.measure(ctx, e, plan, *dir)
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(lab.Stderr, "Interrupted. %s has the %d processes that ended, and the same command resumes.\n", *dir, len(samples))
		return exitStatus(interruptedStatus)
	} else if err != nil {
		return err
	}
	if err := lab.publish([]string{*dir}, *dir, "", "text"); err != nil {
		return err
	}
	for _, s := range samples {
		if s.Failure != "" && plan.Sides.Has(s.Side) && plan.Targets.Has(s.Target) {
			return errors.New(results.OneLine(fmt.Sprintf("%s failed on %s: %s", s.Target, s.Side, s.Failure)))
		}
	}
	return nil
}

// measure runs what a folder lacks, and returns all that it then holds.
func (lab *Lab) measure(ctx context.Context, e *experiment.Experiment, plan results.Run, dir string) ([]results.Sample, error) {
	journal, err := results.Open(dir, plan)
	if err != nil {
		return nil, err
	}
	turns := e.Remaining(journal.Samples)
	switch {
	case len(turns) == 0:
		fmt.Fprintf(lab.Stderr, "%s has this experiment already. To measure again, give more --rounds or another --out.\n", dir)
		return journal.Samples, journal.Close()
	case len(journal.Samples) > 0:
		fmt.Fprintf(lab.Stderr, "Resuming in %s: %d processes are done, and %d remain.\n", dir, len(journal.Samples), len(turns))
	default:
		estimate := max(time.Duration(e.Rounds)*e.RoundTime(), time.Second).Round(time.Second)
		fmt.Fprintf(lab.Stderr, "Sides: %d, targets: %d, rounds: %d. That takes about %v if calls are short. Writing to %s.\n",
			len(e.Sides), len(e.Targets), e.Rounds, estimate, dir)
	}
	bar := newProgress(lab.Stderr, len(turns))
	defer bar.end()
	err = e.Run(ctx, turns, journal, bar.begin)
	return journal.Samples, errors.Join(err, journal.Close())
}
