package jit

import (
	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/unwind"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/abi"
)

func (e *Engine) newVersion(unit *abi.Unit, older *version) *version {
	v := &version{Unit: unit, older: older, entries: make([]vm.Label, len(unit.Entries))}
	body := unit.Body
	v.enter = func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
		return e.run(t, e.stubs.Enter, fp, uint64(body))
	}
	for i, place := range unit.Entries {
		v.entries[i].Set(func(fp frames.Frame, _ vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
			if t.NeedsPoll(fp) { // handlers alone can make a loop
				t.SetLastFrame(fp)
				if err := t.Poll(); err != nil {
					return unwind.Raise(t, fp, err)
				}
				// A redefinition may have made this code stale meanwhile.
				if newest := recordOf(classes.MethodOf(fp)).newest.Load(); newest != v {
					if label := e.toBaseline(newest, fp, int(place.PC)); label != nil {
						return fp, vm.Cache{}, label
					}
				}
			}
			return e.run(t, unit.Address+uintptr(place.Offset), fp, 0)
		})
	}
	return v
}

// resumeAfterCall goes on in the newest code that makes the call at a frame's pc. Any version will do.
func (e *Engine) resumeAfterCall(fp frames.Frame, cache vm.Cache, t *vm.Thread) (frames.Frame, vm.Cache, *vm.Label) {
	if fp.Optimized() {
		s := optimizedFrameAt(t, fp)
		return e.run(t, s.code.Address+uintptr(s.Return), fp, cache.Top)
	}
	for v := recordOf(classes.MethodOf(fp)).newest.Load(); ; v = v.older {
		if i, found := abi.Find(v.Returns, fp.PC()); found {
			return e.run(t, v.Address+uintptr(v.Returns[i].Offset), fp, cache.Top)
		}
	}
}
