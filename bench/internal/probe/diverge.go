package probe

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
	"sync"
	"text/tabwriter"

	"github.com/tosvm/tosvm/internal/target"
	"github.com/tosvm/tosvm/internal/tiers"
)

// Comparison is how two engines ran a target.
type Comparison struct {
	engines [2]tiers.Spec
	// agreed counts the stops that were alike, of which last is the last.
	agreed int
	last   stop
	// stops are the first that differ, if any do.
	stops [2]stop
	// unrepeatable is set if the target differs from itself by then.
	unrepeatable bool
}

// Differs reports whether the engines disagree.
func (c *Comparison) Differs() bool { return c.stops[0].place != nil }

// Diverge runs a target on two engines side by side, as far as their frames agree.
func Diverge(t target.Target, a, b tiers.Spec) (*Comparison, error) {
	c, err := compareAny(t, a, b)
	if err != nil || !c.Differs() {
		return c, err
	}
	plain := tiers.Spec{Name: "switch"}
	again, err := compare(t, plain, plain)
	if err != nil {
		return nil, err
	}
	c.unrepeatable = again.Differs() && (again.agreed <= c.agreed || again.stops[0].place.is(c.stops[0].place))
	return c, nil
}

// leavesOutStops reports whether an engine may pass a place without stopping.
func leavesOutStops(engine tiers.Spec) bool { return engine.Compiles() }

func compareAny(t target.Target, a, b tiers.Spec) (*Comparison, error) {
	switch {
	case leavesOutStops(a) && leavesOutStops(b):
		// They need not share a stop, so each is held to an engine that has them all.
		first, err := compare(t, tiers.Spec{Name: "switch"}, a)
		if err != nil || first.Differs() {
			return first, err
		}
		second, err := compare(t, tiers.Spec{Name: "switch"}, b)
		if err == nil && !second.Differs() {
			second.engines[0] = a
		}
		return second, err
	case leavesOutStops(a):
		return compare(t, b, a)
	}
	return compare(t, a, b)
}

// compare needs a first engine that makes every stop.
func compare(t target.Target, a, b tiers.Spec) (*Comparison, error) {
	c := &Comparison{engines: [2]tiers.Spec{a, b}}
	var streams [2]*stream
	for i, engine := range c.engines {
		x, err := newStream(Subject{Target: t, Engine: engine})
		if err != nil {
			return nil, err
		}
		defer x.close()
		streams[i] = x
	}
	for wanted, ok := streams[1].next(); ok; wanted, ok = streams[1].next() {
		if nearest, found := seek(streams[0], wanted, leavesOutStops(b)); !found {
			c.stops = [2]stop{nearest, wanted}
			break
		}
		c.agreed, c.last = c.agreed+1, wanted
	}
	if c.agreed <= 1 {
		streams[0].close()
		streams[1].close()
		if err := cmp.Or(streams[0].failure, streams[1].failure); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// seek reads a stop that equals the wanted one. If there is none it returns the one
// that should have: the first at that place, or else the very first.
func seek(x *stream, wanted stop, skips bool) (nearest stop, found bool) {
	for s, ok := x.next(); ok; s, ok = x.next() {
		if s.equals(wanted) {
			return s, true
		}
		if nearest.place == nil || s.place.is(wanted.place) && !nearest.place.is(wanted.place) {
			nearest = s
		}
		if !skips {
			break
		}
	}
	return nearest, false
}

func (p *place) String() string {
	switch {
	case p.method == "":
		return p.what
	case p.line > 0:
		return fmt.Sprintf("%s pc %d (%s:%d), %s", p.method, p.pc, p.file, p.line, p.what)
	}
	return fmt.Sprintf("%s pc %d, %s", p.method, p.pc, p.what)
}

// WriteText writes the verdict.
func (c *Comparison) WriteText(w io.Writer) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	a, b := c.stops[0], c.stops[1]
	switch {
	case !c.Differs():
		fmt.Fprintf(table, "%s and %s agree at all %d stops, and at the end: %s\n", c.engines[0], c.engines[1], c.agreed-1, c.last.values[0].class)
	case a.place.is(b.place):
		fmt.Fprintf(table, "The frames first differ at %s:\n\n\t%s\t%s\n", a.place, c.engines[0], c.engines[1])
		for i, name := range a.place.names[:min(len(a.values), len(b.values))] {
			kind, mark := a.place.kinds[i], ""
			if a.values[i] != b.values[i] {
				mark = "\t<- differs"
			}
			fmt.Fprintf(table, "%s\t%s\t%s%s\n", name, a.values[i].format(kind), b.values[i].format(kind), mark)
		}
	default:
		fmt.Fprintf(table, "The engines first differ in where they go:\n\n")
		for i, s := range c.stops {
			if fmt.Fprintf(table, "%s\t%s", c.engines[i], s.place); s.place.method == "" {
				fmt.Fprintf(table, ": %s", s.values[0].class)
			}
			fmt.Fprintln(table)
		}
	}
	if c.Differs() && c.agreed > 0 {
		fmt.Fprintf(table, "\nThey agree at the %d stops before, last at %s.\n", c.agreed, c.last.place)
	}
	if c.unrepeatable {
		fmt.Fprintln(table, "Two runs on switch differ by then too, so the cause may be the target: a clock, a random number or another thread.")
	}
	_ = table.Flush() // a Builder does not fail
	_, err := io.WriteString(w, text.String())
	return err
}

// digest stands for all that a target prints.
type digest struct {
	mu   sync.Mutex
	size int
	sum  uint32
}

func (d *digest) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.size, d.sum = d.size+len(p), crc32.Update(d.sum, crc32.IEEETable, p)
	return len(p), nil
}

func (d *digest) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return fmt.Sprintf("%d bytes, CRC %08x", d.size, d.sum)
}
