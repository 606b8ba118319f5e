package continuations

import (
	"slices"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/locks"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// FrozenState returns the frames of a continuation that is suspended, and stays so meanwhile, and what they have to do
// with monitors. It names no owner of the one that they want.
func FrozenState(t *vm.Thread, continuation java.Object) (sites []stacks.Site, state monitors.State, err error) {
	_, content := chunkOf(t, continuation)
	entry, err := t.PushEntry()
	if content.IsNull() || err != nil {
		return nil, state, err
	}
	f := viewFrozen(t, content)
	top, err := copyAbove(t, entry, f)
	if err != nil {
		return nil, state, err
	}
	var held locks.Stack
	for i := f.references; i < f.references+f.locks; i++ {
		held = append(held, locks.HeldAbove(entry, f.places[i], f.objects[i]))
	}
	stack := stacks.SitesBetween(t, top, entry)
	state = monitors.State{Held: monitors.HeldIn(t, held, stack), Waits: f.why == waitedOnMonitor}
	if f.why != yielded {
		state.Wanted = t.Handle(wantedBy(t, top, f.why))
	}
	sites = slices.Collect(stack)
	for i := range sites {
		sites[i].Frame = frames.Frame{}
	}
	return sites, state, nil
}
