package jit

import (
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/passes"
)

// RunsOptimized reports whether a method's next call goes to optimized code.
func RunsOptimized(m *classes.Method) bool {
	return recordOf(m) != nil && recordOf(m).current.Load() != nil
}

// KeepUnoptimized sends a method back to its baseline code and keeps it there until OptimizeNow.
func (e *Engine) KeepUnoptimized(m *classes.Method) error {
	record, err := e.ensureRecord(m)
	if err != nil {
		return err
	}
	record.bailout.Store(new("a test needs the body"))
	e.installing.Lock()
	defer e.installing.Unlock()
	for _, o := range record.allVersions() {
		o.makeNotEntrant()
	}
	return nil
}

// OptimizeNow optimizes a method that has baseline code. It is for a Java thread.
func (e *Engine) OptimizeNow(m *classes.Method) {
	recordOf(m).bailout.Store(nil)
	e.optimize(recordOf(m), atEntry)
}

// IntrinsicsMatter reports whether a method's graph is another without the intrinsics. It is for a Java thread.
func (e *Engine) IntrinsicsMatter(m *classes.Method) (matter bool, err error) {
	err = e.withOptimizer(func() error {
		listing := func() string {
			f := e.buildGraph(recordOf(m), atEntry, func(look func()) { look() })
			f.Sort()
			return f.String()
		}
		with := listing()
		e.options.Optimize.Off ^= 1 << passes.Intrinsics
		without := listing()
		e.options.Optimize.Off ^= 1 << passes.Intrinsics
		matter = with != without
		return nil
	})
	return matter, err
}
