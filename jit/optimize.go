package jit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/amd64"
	"github.com/tosvm/tosvm/jit/internal/build"
	"github.com/tosvm/tosvm/jit/internal/emit"
	"github.com/tosvm/tosvm/jit/internal/passes"
	"github.com/tosvm/tosvm/jit/internal/profile"
	"github.com/tosvm/tosvm/jit/internal/ssa"
	"github.com/tosvm/tosvm/tos"
)

// Passes lists the optimizing tier's passes, in the order of the bits of [Optimization.Off].
func Passes() []string { return passes.Names() }

// Optimization has the factors of the optimizing tier.
type Optimization struct {
	// Off has a bit for each pass that is not to run.
	Off uint32
	// Stress, if positive, makes every Nth guard fail.
	Stress int
}

const (
	// defaultBudget is the back edges after which a method is optimized. A call counts as callWeight of them.
	defaultBudget, callWeight = 20000, 4
	// recheckBudget is the budget of a method that has been found hot. It is prime, so that nested loops take turns.
	recheckBudget = 997
	// osrDelay is how often a loop is found hot before it gets OSR code.
	osrDelay = 8
	// minBranchCount is how often a branch must have run before a way that it never took is left out.
	minBranchCount = 40
	// Below thinThreshold, a method is optimized before its loops have run for long.
	thinThreshold = 100
	// After boldFailures a method keeps all its branches.
	// Its warm-up doubles with each failure, up to maxBackOff times.
	maxFailures, maxBackOff     = 6, 10
	maxVersions, maxOSRVersions = 48, 6
	// atEntry is the pc of an optimization of a whole method.
	atEntry = -1
)

// optimizer is the engine's part for the optimizing tier.
type optimizer struct {
	optimizing sync.Mutex // guards the compiler's parts, which follow

	arena   ssa.Arena
	builder build.Builder
	emitter *emit.Emitter
	stress  profile.Counter
	// vectorized counts the loops that have been.
	vectorized atomic.Int64
	// landingPad is where a frame catches the thread's throwable.
	landingPad vm.Label

	// installing guards the methods' entries and optimizations, and what follows.
	installing sync.Mutex
	dependents map[*classes.Method][]*optimized
	callers    map[*classes.Method][]directCall
	// mortal lists the code that goes when another class than its own is unloaded.
	mortal []*optimized
}

// VectorizedLoops returns how many loops have been vectorized, in all optimizations of all methods.
func (e *Engine) VectorizedLoops() int { return int(e.vectorized.Load()) }

// optimizations is a method's part for the optimizing tier.
type optimizations struct {
	profile   atomic.Pointer[profile.Profile]
	versions  atomic.Pointer[[]*optimized] // never changed in place
	current   atomic.Pointer[optimized]
	queued    atomic.Bool
	priority  atomic.Int32 // times found hot since the last request
	failures  atomic.Int32
	discarded atomic.Int32 // the versions that a redefinition has ended, which count against no limit
	bailout   atomic.Pointer[string]
}

// optimized is one optimization of a method.
// Once it is not entrant, no call goes to it; once invalid, its frames are deoptimized.
type optimized struct {
	*abi.Optimized
	method              *method
	pc                  int
	entry               vm.Label
	notEntrant, invalid atomic.Bool
	unloadable          []*classes.Class
}

func (m *method) allVersions() []*optimized {
	if list := m.versions.Load(); list != nil {
		return *list
	}
	return nil
}

// nextVersion returns the first number that no code has.
func (m *method) nextVersion() int {
	versions := m.allVersions()
	if vacant := slices.IndexFunc(versions, func(o *optimized) bool { return o.Code == nil }); vacant >= 0 {
		return vacant
	}
	return len(versions)
}

// setVersion lists code under its number. The caller holds installing.
func (m *method) setVersion(o *optimized) {
	versions := slices.Clone(m.allVersions())
	if o.Version == len(versions) {
		versions = append(versions, nil)
	}
	versions[o.Version] = o
	m.versions.Store(&versions)
}

func (m *method) ensureProfile() (*profile.Profile, error) {
	if m.profile.Load() == nil {
		p, err := profile.New(m.Method)
		if err != nil {
			return nil, err
		}
		p.SetBudget(m.warmUp())
		m.profile.CompareAndSwap(nil, p)
	}
	return m.profile.Load(), nil
}

func (m *method) warmUp() int32 {
	budget := int64(m.engine.options.Threshold)
	if budget < 0 {
		budget = defaultBudget >> min(m.failures.Load(), 1)
	}
	return int32(min(max(budget, int64(m.failures.Load()))<<min(m.failures.Load(), maxBackOff), math.MaxInt32))
}

// budgetSpent hears of baseline code whose budget has run out. It returns OSR code for the frame's loop, or nil.
func (m *method) budgetSpent(t *vm.Thread, fp frames.Frame, at tos.Point) *optimized {
	p := m.profile.Load()
	eager := m.engine.options.Threshold >= 0
	if m.bailout.Load() != nil {
		p.SetBudget(math.MaxInt32)
		return nil
	}
	p.SetBudget(recheckBudget)
	if eager {
		p.SetBudget(m.warmUp())
	}
	priority := m.priority.Add(1)
	atBackEdge := at.Arrival != tos.Calling
	switch o, others := m.osrCodeAt(int(at.PC)); {
	case atBackEdge && (at.Depth > 0 || monitors.InSynchronizedBlock(t, fp)):
		// OSR code takes no operands and no monitors
	case atBackEdge && o != nil:
		p.SetBudget(0) // a frame that is deoptimized comes back at once
		return o
	case atBackEdge && others < maxOSRVersions && (eager || priority >= osrDelay<<others):
		m.engine.requestOptimization(m, int(at.PC))
		o, _ = m.osrCodeAt(int(at.PC))
		return o
	}
	if m.current.Load() == nil && (!atBackEdge || p.Count(p.Calls()) > 1) {
		m.engine.requestOptimization(m, atEntry)
	}
	return nil
}

// osrCodeAt returns the OSR code for a pc, or nil, and how many other loops have some.
func (m *method) osrCodeAt(pc int) (found *optimized, others int) {
	for _, o := range m.allVersions() {
		switch {
		case o.pc == atEntry || o.notEntrant.Load():
		case o.pc == pc:
			found = o
		default:
			others++
		}
	}
	return found, others
}

// optimize gives a method optimized code, for its entry or for a loop.
func (e *Engine) optimize(m *method, pc int) {
	defer m.queued.Store(false)
	defer m.priority.Store(0)
	unit, assumed, err := e.translateOptimized(m, pc)
	if err != nil && assumed.outlived() { // the compiler has read a class that died under it
		return
	}
	if err != nil {
		reason := err.Error()
		m.bailout.Store(&reason)
		_, documented := errors.AsType[ssa.Bailout](err)
		if e.options.Strict && !documented && !errors.Is(err, amd64.ErrFull) {
			e.halt(fmt.Errorf("strict=on, and the optimizer declined %s: %w", m, err))
		}
		return
	}
	o := &optimized{Optimized: unit, method: m, pc: pc, unloadable: assumed.loaded}
	o.entry.Set(func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		if pc == atEntry {
			return e.run(t, e.stubs.Enter, fp, uint64(unit.Body))
		}
		return e.run(t, unit.Body, fp, 0)
	})
	e.installing.Lock()
	defer e.installing.Unlock()
	overridden := func(m *classes.Method) bool { return !m.AddDependency() }
	if assumed.outlived() || slices.ContainsFunc(assumed.final, overridden) {
		e.memory.Free(unit.Address, unit.Code)
		return
	}
	for _, final := range assumed.final {
		e.dependents[final] = append(e.dependents[final], o)
	}
	if len(o.unloadable) > 0 {
		e.mortal = append(e.mortal, o)
	}
	e.linkCalls(o)
	if e.Placed != nil {
		e.Placed(m.Method, true, unit.Address, len(unit.Code))
	}
	m.setVersion(o)
	if pc == atEntry {
		m.current.Store(o)
		m.publish()
	}
}

// assumptions are what some code rests on: that methods are not overridden, and that classes stay loaded.
type assumptions struct {
	final  []*classes.Method
	loaded []*classes.Class
}

func (a assumptions) outlived() bool { return slices.ContainsFunc(a.loaded, (*classes.Class).Unloaded) }

// translateOptimized runs the optimizing compiler.
func (e *Engine) translateOptimized(m *method, pc int) (unit *abi.Optimized, assumed assumptions, err error) {
	withoutGC := e.machine.WithoutGC
	if e.options.Threshold >= 0 { // this is a Java thread, and no object moves until it polls
		withoutGC = func(look func()) { look() }
	}
	err = e.withOptimizer(func() error {
		version := m.nextVersion()
		if version-int(m.discarded.Load()) >= maxVersions {
			return ssa.Bailout("its speculations have failed too often")
		}
		f := e.newGraph(m, pc, withoutGC)
		defer func() { assumed = assumptions{f.Dependencies, f.Unloadable} }()
		e.builder.Build(f, pc)
		passes.Run(f, e.builder.Off, e.options.Strict)
		e.vectorized.Add(int64(f.Vectorized))
		unit, err = e.emitter.Emit(f, version)
		return err
	})
	return unit, assumed, err
}

// buildGraph returns a method's SSA form, from its entry or from a loop's header. The caller holds optimizing.
func (e *Engine) buildGraph(m *method, pc int, withoutGC func(func())) *ssa.Func {
	f := e.newGraph(m, pc, withoutGC)
	e.builder.Build(f, pc)
	return f
}

// newGraph returns an empty Func, and readies the builder for it.
func (e *Engine) newGraph(m *method, pc int, withoutGC func(func())) *ssa.Func {
	off := passes.Set(e.options.Optimize.Off)
	f := e.arena.Adopt(&ssa.Func{
		VM:          e.machine,
		Method:      m.Method,
		OSR:         pc != atEntry,
		Folds:       off.On(passes.Fold),
		Stressed:    e.options.Optimize.Stress > 0,
		HasTrapped:  hasTrapped,
		ThinProfile: 0 <= e.options.Threshold && e.options.Threshold < thinThreshold,
		KernelSize:  e.emitter.Machine().KernelSize,
		WithoutGC:   withoutGC,
	})
	e.builder.Options = build.Options{Off: off, MinBranchCount: minBranchCount, Profile: profileOf, CodeSize: codeSize}
	if m.failures.Load() >= maxFailures {
		e.builder.MinBranchCount = math.Inf(1)
	} else if e.options.Threshold >= 0 {
		e.builder.MinBranchCount = 1
	}
	return f
}

func profileOf(m *classes.Method) *profile.Profile {
	if record := recordOf(m); record != nil {
		return record.profile.Load()
	}
	return nil
}

func hasTrapped(m *classes.Method, pc int, traps profile.Trap) bool {
	p := profileOf(m)
	return p != nil && p.HasTrapped(pc, traps)
}

func codeSize(m *classes.Method) int {
	if record := recordOf(m); record != nil {
		if o := record.current.Load(); o != nil {
			return int(o.HotSize)
		}
	}
	return 0
}
