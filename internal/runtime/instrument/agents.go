// Package instrument runs Java agents: it is the VM's side of java.lang.instrument.
//
// A [Jar] is read before or after the VM starts (jar.go), and starting it makes an [Agent], with an Instrumentation
// of its own (start.go). The [Agents] of a VM pass each class file through their transformers (transform.go), when it
// is loaded and when its class is redefined (redefinition.go).
package instrument

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Agents are those of one VM. The zero value has none.
type Agents struct {
	started     atomic.Pointer[[]*Agent] // never changed in place
	addingReads sync.Map                 // see [Agents.letReadAgents]

	mu         sync.Mutex
	redefining map[*classes.Class]*redefinition
}

// Of returns the agents of a VM that package machine has made.
func Of(jvm *vm.VM) *Agents { return jvm.Agents.(*Agents) }

// Agent is one that has been started.
type Agent struct {
	Jar
	instrumentation java.Object
	// Plain and Retransforming are its two kinds of transformer.
	Plain, Retransforming Transformers
	// transforming has the threads that are in its transformers. What they load is not passed to those.
	transforming sync.Map
}

// Transformers is what the VM knows of an agent's transformers of one kind.
type Transformers struct {
	Any      atomic.Bool
	Prefixes atomic.Pointer[[]string] // of native methods
}

func (a *Agents) all() []*Agent {
	if list := a.started.Load(); list != nil {
		return *list
	}
	return nil
}

// add lists an agent, and returns the number that its Instrumentation is to hold.
func (a *Agents) add(agent *Agent) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	list := append(slices.Clip(a.all()), agent)
	a.started.Store(&list)
	return int64(len(list))
}

// At returns the agent whose Instrumentation holds a number.
func (a *Agents) At(number int64) *Agent { return a.all()[number-1] }

// Kind returns the agent's transformers that can retransform, or the others.
func (a *Agent) Kind(retransforming bool) *Transformers {
	if retransforming {
		return &a.Retransforming
	}
	return &a.Plain
}

// NativePrefixes implements [vm.Agents].
func (a *Agents) NativePrefixes() (prefixes []string) {
	for _, retransforming := range []bool{false, true} {
		for _, agent := range a.all() {
			if own := agent.Kind(retransforming).Prefixes.Load(); own != nil {
				prefixes = append(prefixes, *own...)
			}
		}
	}
	return prefixes
}
