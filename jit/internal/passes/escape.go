package passes

import (
	"slices"

	"github.com/tosvm/tosvm/jit/internal/escape"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// An object that only another one held is found in the next round.
const escapeRounds = 4

func replaceScalars(f *ssa.Func, off Set) { inRounds(f, off, escape.Replace) }

func replaceScalarsPartially(f *ssa.Func, off Set) {
	blocks := f.BlockCount()
	inRounds(f, off, escape.ReplacePartially)
	for _, b := range f.Blocks {
		b.Values = slices.DeleteFunc(b.Values, func(v *ssa.Value) bool { return v.Op == ssa.Checkpoint })
	}
	if f.BlockCount() > blocks {
		cleanUp(f)
	}
}

func inRounds(f *ssa.Func, off Set, replace func(*ssa.Func) bool) {
	for range escapeRounds {
		replaced := replace(f)
		if !replaced {
			return
		}
		removeTrivialPhis(f)
		f.Resolve()
		if off.On(Loads) {
			eliminateLoads(f, off)
		}
		simplify(f, off)
	}
}

// expandBoxes gives the boxes that are still needed their code.
func expandBoxes(f *ssa.Func, _ Set) {
	var boxes []*ssa.Value
	f.Each(func(v *ssa.Value) {
		if v.Op == ssa.Box {
			boxes = append(boxes, v)
		}
	})
	for _, box := range slices.Backward(boxes) { // so that each value moves to another block once
		expandBox(f, box)
	}
	if len(boxes) > 0 {
		cleanUp(f)
	}
}

func expandBox(f *ssa.Func, box *ssa.Value) {
	b := box.Block
	rest := f.SplitAround(box)
	number, cache := box.Args[0].Resolved(), box.Args[1]
	index, size := f.CacheIndex(b, number, box.MemType, cache)
	branch := f.NewValue(ssa.If, ssa.Void, index, size)
	branch.Cond = ssa.Below
	branch.Probability = 0.5
	cached, fresh := f.NewBlock(b.Frequency/2), f.NewBlock(b.Frequency/2)
	b.Finish(branch, cached, fresh)

	made := fresh.Append(f.Copy(box))
	made.Op = ssa.New
	made.Args = nil
	made.Field = nil
	store := fresh.Append(f.NewValue(ssa.Store, ssa.Void, made, number))
	store.K = int64(box.Field.Offset)
	store.MemType = box.MemType
	store.Field = box.Field

	phi := rest.AddPhi(f.NewValue(ssa.Phi, ssa.Ref, f.CachedBox(cached, cache, index), made))
	phi.Type = box.Type
	cached.Finish(f.NewValue(ssa.Goto, ssa.Void), rest)
	fresh.Finish(f.NewValue(ssa.Goto, ssa.Void), rest)
	box.Replace(phi)
}
