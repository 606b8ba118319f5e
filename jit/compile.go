package jit

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/baseline"
	"github.com/tosvm/tosvm/jit/internal/emit"
	"github.com/tosvm/tosvm/jit/internal/masm"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
	"github.com/tosvm/tosvm/jit/internal/x64"
)

// compile gives a method new baseline code. One that is declined stays requested, and so is not asked for again.
func (e *Engine) compile(m *method) {
	unit, err := e.translate(m)
	if err != nil {
		reason := err.Error()
		m.declined.Store(&reason)
		if e.options.Strict && !errors.Is(err, amd64.ErrFull) {
			e.halt(fmt.Errorf("strict=on, and the compiler declined %s: %w", m, err))
		}
		return
	}
	e.installing.Lock()
	defer e.installing.Unlock()
	if e.Placed != nil {
		e.Placed(m.Method, false, unit.Address, len(unit.Code))
	}
	m.misses.Store(0)
	m.newest.Store(e.newVersion(unit, m.newest.Load()))
	m.publish()
	m.setCount(0)
	m.requested.Store(false)
}

func (e *Engine) translate(m *method) (unit *abi.Unit, err error) {
	err = e.withBaseline(func() error {
		if e.options.Optimize == nil {
			unit, err = e.compiler.Compile(m.Method)
			return err
		}
		p, err := m.ensureProfile()
		if err == nil {
			unit, err = e.compiler.CompileProfiled(m.Method, p)
		}
		return err
	})
	return unit, err
}

// withBaseline runs the baseline compiler for one caller at a time.
func (e *Engine) withBaseline(compile func() error) error {
	return e.compileUnder(&e.compiling, compile)
}

// withOptimizer does so for the optimizing compiler, which may run beside the other.
func (e *Engine) withOptimizer(compile func() error) error {
	return e.compileUnder(&e.optimizing, compile)
}

// compileUnder runs a compilation under a lock, and turns its bailout or its panic into an error.
func (e *Engine) compileUnder(lock *sync.Mutex, compile func() error) (err error) {
	lock.Lock()
	defer lock.Unlock()
	defer func() {
		cause := recover()
		if bailout, ok := cause.(ssa.Bailout); ok {
			err = bailout
		} else if cause != nil {
			err = fmt.Errorf("a fault in the compiler: %v", cause)
		}
	}()
	if err := e.setUpOnce(); err != nil {
		return err
	}
	return compile()
}

// setUp makes the compilers and the stubs, which a short program never needs.
func (e *Engine) setUp() (err error) {
	assembler := amd64.NewAssembler()
	e.stubs, err = abi.NewStubs(assembler, e.memory, toGoAddress())
	if err != nil {
		return err
	}
	if o := e.options.Optimize; o != nil && o.Stress > 0 {
		counter, err := e.machine.Heap.NewMetadata(4)
		if err != nil {
			return err
		}
		e.stress = profile.Counter(counter)
		*e.machine.Heap.Field32(0, counter) = uint32(o.Stress)
	}
	options := baseline.Options{Registers: e.options.Registers, CallWeight: 1}
	if e.options.Threshold < 0 {
		options.CallWeight = callWeight
	}
	e.compiler = baseline.New(e.machine, masm.New(assembler, e.stubs, e.machine), e.memory, options)
	asm := masm.New(amd64.NewAssembler(), e.stubs, e.machine)
	e.emitter = emit.New(x64.New(asm, e.memory, e.stress), e.options.Strict)
	return nil
}

// halt ends the VM. Its threads learn of it at their next poll.
func (e *Engine) halt(cause error) { _ = e.machine.Halt(cause) }
