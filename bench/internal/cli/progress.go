package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/tosvm/tosvm/bench/internal/experiment"
	"github.com/tosvm/tosvm/bench/internal/results"
)

// progress is a bar on a terminal, and in a log a line for each tenth of a long experiment.
type progress struct {
	out         io.Writer
	bar         *progressbar.ProgressBar
	done, total int
}

func newProgress(out io.Writer, total int) *progress {
	p := &progress{out: out, total: total}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionShowCount(), progressbar.OptionSetWidth(12))
	}
	return p
}

func (p *progress) begin(turn experiment.Turn) {
	const long = 100
	if p.bar != nil {
		p.bar.Describe(fmt.Sprintf("%-36.36s", results.OneLine(turn.Target.Name+" on "+turn.Side.Name)))
		_ = p.bar.Set(p.done) // an experiment can do without its bar
	} else if p.total >= long && p.done > 0 && p.done*10/p.total > (p.done-1)*10/p.total {
		fmt.Fprintf(p.out, "%d of %d processes\n", p.done, p.total)
	}
	p.done++
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Clear() // likewise
	}
}
