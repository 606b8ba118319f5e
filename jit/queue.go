package jit

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tosvm/tosvm/internal/amd64"
	"github.com/tosvm/tosvm/internal/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/baseline"
)

// queue holds the methods that wait for the compiler. A goroutine runs while there are any.
type queue struct {
	mu               sync.Mutex
	waiting          []*method
	running, stopped bool
	done             sync.WaitGroup
}

// request has a method compiled, unless that is under way.
func (e *Engine) request(m *method) {
	if !m.wanted.CompareAndSwap(false, true) {
		return
	}
	if e.options.Threshold >= 0 {
		e.compile(m)
		return
	}
	q := &e.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting = append(q.waiting, m); !q.running && !q.stopped {
		q.running = true
		q.done.Go(func() {
			for m := q.next(); m != nil; m = q.next() {
				e.compile(m)
			}
		})
	}
}

func (q *queue) next() (m *method) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.running = len(q.waiting) > 0 && !q.stopped; q.running {
		m, q.waiting = q.waiting[0], q.waiting[1:]
	}
	return m
}

// Stop ends the work in the background.
func (e *Engine) Stop() {
	e.queue.mu.Lock()
	e.queue.stopped = true
	e.queue.mu.Unlock()
	e.queue.done.Wait()
}

// compile gives a method new code. One that is declined stays wanted, and so is not asked for again.
func (e *Engine) compile(m *method) {
	unit, _, err := e.translate(m.Method, false)
	if err != nil {
		reason := err.Error()
		m.declined.Store(&reason)
		if e.options.Strict && !errors.Is(err, amd64.ErrFull) {
			_ = e.machine.Halt(fmt.Errorf("strict=on, and the compiler declined %s: %w", m, err)) // threads learn of it at their next poll
		}
		return
	}
	if e.Placed != nil {
		e.Placed(m.Method, unit.Address, len(unit.Code))
	}
	v := e.newVersion(unit, m.newest.Load())
	m.misses.Store(0)
	m.newest.Store(v)
	m.MachineEntry.Store(unit.Address)
	m.Entry.Set(v.enter)
	m.setCount(0)
	m.wanted.Store(false)
}

func (e *Engine) translate(m *vm.Method, listing bool) (unit *abi.Unit, marks []baseline.Mark, err error) {
	e.compiling.Lock()
	defer e.compiling.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in the compiler: %v", cause)
		}
	}()
	if e.compiler == nil {
		assembler := amd64.NewAssembler()
		if e.stubs, err = abi.NewStubs(assembler, e.memory, toGoAddress()); err != nil {
			return nil, nil, err
		}
		e.compiler = baseline.New(e.machine, assembler, e.memory, e.stubs, e.options.Registers)
	}
	return e.compiler.Compile(m, listing)
}
