package jit

import (
	"errors"

	"github.com/tosvm/tosvm/internal/interpreters/threaded"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/baseline"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/tos"
)

// Piece is the machine code of a step. The first piece of a method is its entry
// and the last its out-of-line code; the Op of their steps is Nop.
type Piece struct {
	Step    tos.Step
	Address uintptr
	Code    []byte
}

// Explain compiles a method as it is linked now, for reading. The code is not used.
func (e *Engine) Explain(m *classes.Method) ([]Piece, error) {
	if reason := threaded.Declines(m); reason != "" {
		return nil, errors.New(reason)
	}
	var unit *abi.Unit
	var marks []baseline.Mark
	err := e.withBaseline(func() (err error) {
		unit, marks, err = e.compiler.List(m)
		return err
	})
	if err != nil {
		return nil, err
	}
	pieces := []Piece{{Address: unit.Address, Code: unit.Code}}
	for _, mark := range marks {
		last := &pieces[len(pieces)-1]
		last.Code = last.Code[:unit.Address+mark.Offset-last.Address]
		pieces = append(pieces, Piece{mark.Step, unit.Address + mark.Offset, unit.Code[mark.Offset:]})
	}
	return pieces, nil
}

// Form is a method's graph after one of the optimizing tier's steps.
type Form struct{ Step, Listing string }

// ExplainOptimized optimizes a method on its profile so far, for reading. It returns the
// form after each step, and the code without its out-of-line code. No Java thread may be running.
func (e *Engine) ExplainOptimized(m *classes.Method) (forms []Form, code []byte, err error) {
	if e.options.Optimize == nil {
		return nil, nil, nil
	}
	record, err := e.ensureRecord(m)
	if err != nil {
		return nil, nil, err
	}
	var unit *abi.Optimized
	err = e.withOptimizer(func() (err error) {
		f := e.buildGraph(record, atEntry, e.machine.WithoutGC)
		for step := range passes.Steps(f, e.builder.Off, e.options.Strict) {
			forms = append(forms, Form{step, f.String()})
		}
		unit, err = e.emitter.Emit(f, len(record.allVersions()))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return forms, unit.Code[unit.Entry-unit.Address : unit.HotSize], nil
}
