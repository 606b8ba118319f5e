package regalloc_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/jit/internal/lir"
	"github.com/tosvm/tosvm/jit/internal/regalloc"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// few are the registers of a machine that has to spill all the time.
var few = lir.Registers{
	General: []lir.Location{1, 2, 3, 4}, Floating: []lir.Location{5, 6}, Scratch: 7,
	Name: func(l lir.Location) string { return fmt.Sprint("r", int(l)) },
}

// program grows a graph of branches and loops around values that read any of those that dominate them.
type program struct {
	*rand.Rand
	f     *ssa.Func
	block *ssa.Block
}

func (p *program) pick(values []*ssa.Value) *ssa.Value { return values[p.IntN(len(values))] }

func (p *program) jump(to *ssa.Block) { p.block.Finish(p.f.NewValue(ssa.Goto, ssa.Void), to) }

func (p *program) branch(values []*ssa.Value) (yes, no *ssa.Block) {
	end := p.f.NewValue(ssa.If, ssa.Void, p.pick(values))
	end.Probability = []float32{0.001, 0.3, 0.9}[p.IntN(3)]
	yes = p.f.NewBlock(p.block.Frequency * float64(end.Probability))
	no = p.f.NewBlock(p.block.Frequency * float64(1-end.Probability))
	p.block.Finish(end, yes, no)
	return yes, no
}

func (p *program) grow(values []*ssa.Value, depth int) []*ssa.Value {
	values = slices.Clone(values)
	for range 1 + p.IntN(5) {
		switch choice := p.IntN(8); {
		case choice == 0 && depth > 0:
			values = append(values, p.diamond(values, depth-1))
		case choice == 1 && depth > 0:
			values = append(values, p.loop(values, depth-1)...)
		default:
			op := []ssa.Op{ssa.Add, ssa.Sub, ssa.Mul, ssa.Div, ssa.Call}[p.IntN(5)]
			values = append(values, p.block.Append(p.f.NewValue(op, ssa.Ref, p.pick(values), p.pick(values))))
		}
	}
	return values
}

func (p *program) diamond(values []*ssa.Value, depth int) *ssa.Value {
	merged := p.f.NewBlock(p.block.Frequency)
	phi := merged.AddPhi(p.f.NewValue(ssa.Phi, ssa.Ref))
	yes, no := p.branch(values)
	for _, side := range []*ssa.Block{yes, no} {
		p.block = side
		phi.Args = append(phi.Args, p.pick(p.grow(values, depth)))
		p.jump(merged)
	}
	p.block = merged
	return phi
}

func (p *program) loop(values []*ssa.Value, depth int) []*ssa.Value {
	header := p.f.NewBlock(10 * p.block.Frequency)
	for range 1 + p.IntN(5) {
		header.AddPhi(p.f.NewValue(ssa.Phi, ssa.Ref, p.pick(values)))
	}
	p.jump(header)
	p.block = header
	body, exit := p.branch(header.Phis)
	p.block = body
	inside := p.grow(slices.Concat(values, header.Phis), depth)
	for _, phi := range header.Phis {
		phi.Args = append(phi.Args, p.pick(inside))
	}
	p.jump(header)
	p.block = exit
	return header.Phis
}

// instruction gives each operation its own kind of constraints.
func instruction(code *lir.Func, v *ssa.Value) *lir.Instruction {
	in := code.NewInstruction(v)
	for _, arg := range v.Args {
		in.Inputs = append(in.Inputs, code.NewOperand(lir.Operand{Value: arg, Kind: arg.Kind}))
	}
	if v.Kind != ssa.Void {
		in.Result = code.NewOperand(lir.Operand{Value: v, Kind: v.Kind})
	}
	constrain := func(i int, policy lir.Policy, at lir.Location) {
		in.Inputs[i].Policy = policy
		in.Inputs[i].At = at
	}
	switch v.Op {
	case ssa.Add:
		in.Overlap = lir.TiedToEither
		constrain(0, lir.Anywhere, lir.Nowhere)
		constrain(1, lir.Anywhere, lir.Nowhere)
	case ssa.Sub:
		in.Overlap = lir.Shared
	case ssa.Mul:
		in.Temporaries = append(in.Temporaries, code.NewOperand(lir.Operand{Kind: ssa.Int}))
	case ssa.Div:
		in.Clobbers = lir.Location(1).Set() | lir.Location(2).Set()
		constrain(0, lir.Fixed, 2)
		constrain(1, lir.Fixed, 1)
	case ssa.Call:
		in.Clobbers = few.SetFor(ssa.Int) | few.SetFor(ssa.Double)
		in.Safepoint = new(lir.Safepoint)
		constrain(0, lir.Fixed, 3)
		constrain(1, lir.Outgoing, lir.FirstSlot+1)
	}
	return in
}

func allocated(seed uint64) *lir.Func {
	f := new(ssa.Arena).Adopt(new(ssa.Func))
	p := program{rand.New(rand.NewPCG(seed, 1)), f, f.NewBlock(1)}
	values := []*ssa.Value{f.Const(ssa.Ref, 0), p.block.Append(f.NewValue(ssa.Param, ssa.Ref))}
	values = p.grow(p.grow(values, 3), 3)
	p.block.Finish(f.NewValue(ssa.Return, ssa.Void, p.pick(values)))
	f.Sort()
	code := new(lir.Func)
	code.Start(f, &few)
	for _, b := range code.Blocks {
		for _, v := range append(slices.Clip(b.Values), b.End) {
			b.Instructions = append(b.Instructions, instruction(code, v))
		}
	}
	new(regalloc.Allocator).Allocate(code)
	return code
}

func TestRandomGraphsAreAllocatedRightly(t *testing.T) {
	for seed := range uint64(1000) {
		code := allocated(seed)
		if err := regalloc.Check(code); err != nil {
			t.Fatalf("seed %d: %v\n%v", seed, err, code)
		}
	}
}

// Each damage is done in many graphs. It is harmless in some, as where a value that has moved is not read again.
func TestTheCheckerFindsDamage(t *testing.T) {
	each := func(damage func(*lir.Instruction)) func(*lir.Block) {
		return func(b *lir.Block) {
			for _, in := range b.Instructions {
				damage(in)
			}
		}
	}
	for name, damage := range map[string]func(*lir.Block){
		"no moves on edges": func(b *lir.Block) { clear(b.Edges) },
		"no spills":         each(func(in *lir.Instruction) { in.Moves = nil }),
		"one more clobber":  each(func(in *lir.Instruction) { in.Clobbers |= lir.Location(4).Set() }),
		"no roots": each(func(in *lir.Instruction) {
			if in.Safepoint != nil {
				in.Safepoint.Roots = nil
			}
		}),
	} {
		const graphs = 100
		found := 0
		for seed := range uint64(graphs) {
			code := allocated(seed)
			for _, b := range code.Blocks {
				damage(b)
			}
			if err := regalloc.Check(code); err != nil && strings.Contains(err.Error(), "holds") {
				found++
			}
		}
		if found < graphs/3 {
			t.Errorf("%s: found in %d of %d graphs", name, found, graphs)
		}
	}
}
