package jit_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/jit/internal/amd64"
)

var (
	edgeLongs = []int64{
		0, 1, -1, 2, 31, 32, 33, 63, 64, 127, 128, 255, 256, 0xffff, 0x7fc00001, 0x0123456789abcdef,
		math.MaxInt32, math.MinInt32, 1 << 32, math.MaxInt64, math.MinInt64, math.MinInt64 + 1,
	}
	edgeDoubles = []float64{
		0, math.Copysign(0, -1), 0.5, -0.5, 0.49999999999999994, 1, -1, 1.5, 2.5, -2.5, math.Pi, 1<<52 + 1, -1e22,
		math.SmallestNonzeroFloat32, math.MaxFloat32, math.SmallestNonzeroFloat64, math.MaxFloat64,
		math.Inf(1), math.Inf(-1), math.NaN(),
	}
	// edgeIndices lie around the sizes that vector code takes at a time, and around the ends of the arrays.
	edgeIndices = []int64{0, 0, 0, 1, 1, 3, 7, 8, 15, 16, 17, 32, 33, 35, 69, 70, 71, -1, math.MaxInt32, math.MinInt32}
	edgeLengths = []int{70, 70, 70, 70, 70, 70, 33, 16, 7, 1, 0}
)

// edgeValues has the values to try for each parameter of a method. They follow from the descriptor,
// but for a method that trusts its caller: see [edgeValues.restrict].
type edgeValues struct {
	t      *vm.Thread
	method *classes.Method
	err    error
	pools  [][]java.Value
	// harmless has the first value of each pool.
	harmless []java.Value
	// outside is what Unsafe reaches if its object is null. For any other method it is empty.
	outside []int64
	// makeCase, if there is one, makes cases besides those of the pools, which there then need not be.
	makeCase func() []java.Value
}

func newEdgeValues(t *vm.Thread, m *classes.Method, row intrinsic.Row) (*edgeValues, error) {
	e := &edgeValues{t: t, method: m}
	var alone bool
	e.makeCase, alone = family{e, rand.New(rand.NewPCG(3, 4))}.maker(row)
	if alone {
		e.harmless = e.makeCase()
		return e, e.err
	}
	for i, descriptor := range parameters(m) {
		pool := e.pool(descriptor)
		if i == 0 && !m.IsStatic() { // a call from Go trusts that the receiver is not null
			pool = slices.DeleteFunc(pool, func(v java.Value) bool { return v.Object().IsNull() })
		}
		e.pools = append(e.pools, pool)
	}
	e.restrict(row)
	for i, pool := range e.pools {
		if len(pool) == 0 {
			return nil, fmt.Errorf("there are no edge values for a %s", parameters(m)[i])
		}
		e.harmless = append(e.harmless, pool[0])
	}
	if e.makeCase != nil {
		e.harmless = e.makeCase()
	}
	return e, e.err
}

func (e *edgeValues) must(o java.Object, err error) java.Value {
	e.err = cmp.Or(e.err, err)
	return o.Value()
}

func (e *edgeValues) mirror(name string) java.Value {
	class, err := loaders.Load(e.t, e.t.VM.Boot, name)
	if err != nil {
		return e.must(java.Object{}, err)
	}
	return class.Mirror().Value()
}

func number(letter byte, n int64) java.Value {
	if letter == 'J' {
		return java.Long(n)
	}
	return java.Int(int32(java.Narrow(uint64(n), letter)))
}

func numbers(letter byte, list ...int64) (pool []java.Value) {
	for _, n := range list {
		pool = append(pool, number(letter, n))
	}
	return pool
}

func (e *edgeValues) pool(descriptor string) (pool []java.Value) {
	takesArrays := strings.Contains(e.method.Descriptor, "[") || e.method.Name == "arraycopy"
	switch descriptor {
	case "I":
		if takesArrays {
			return numbers('I', edgeIndices...)
		}
		return numbers('I', edgeLongs...)
	case "Z", "B", "C", "S", "J":
		return numbers(descriptor[0], edgeLongs...)
	case "F":
		for _, x := range edgeDoubles {
			pool = append(pool, java.Float(float32(x)))
		}
	case "D":
		for _, x := range edgeDoubles {
			pool = append(pool, java.Double(x))
		}
	case "[Z", "[B", "[C", "[S", "[I", "[J":
		return append(e.arrays(descriptor), java.Value{})
	case "Ljava/lang/Object;":
		text := e.must(alloc.NewString(e.t, "text"))
		return []java.Value{e.arrays("[I")[0], e.references("Object"), e.references("String"), text, {}}
	case "Ljava/lang/Class;":
		for name := range strings.FieldsSeq("lang/Object lang/String lang/Number lang/CharSequence") {
			pool = append(pool, e.mirror("java/"+name))
		}
		ints := e.t.ClassOf(e.arrays("[I")[0].Object())
		pool = append(pool, e.mirror("[Ljava/lang/Object;"), e.mirror("[I"))
		return append(pool, ints.Component.Mirror().Value(), java.Value{})
	case "Ljava/util/function/BiFunction;":
		return []java.Value{{}}
	case "Ljdk/internal/misc/Unsafe;":
		return []java.Value{objects.GetField(e.t, java.Object{}, e.method.Class.Field("theUnsafe"))}
	case "Ljava/lang/ref/Reference;":
		for _, referent := range []java.Value{e.mirror("[I"), {}} {
			weak, err := loaders.Construct(e.t, "java/lang/ref/WeakReference", "(Ljava/lang/Object;)V", referent)
			pool = append(pool, e.must(weak, err))
		}
	}
	return pool
}

// arrays returns arrays of primitives that agree but for one element, which is negative or no Latin-1.
func (e *edgeValues) arrays(descriptor string) (pool []java.Value) {
	for i, length := range edgeLengths {
		array := e.must(reflection.NewArrayNamed(e.t, descriptor, length))
		for j := range objects.Length(e.t, array.Object()) {
			n := int64(j)
			if j == [...]int{-1, 0, 15, 16, 40, 69, 32, -1, 6, -1, -1}[i] {
				n = ^n
			}
			objects.SetPrimitiveElement(e.t, array.Object(), j, number(descriptor[1], n))
		}
		pool = append(pool, array)
	}
	return pool
}

// references returns an array of a class of java.lang, with some elements and some nulls.
func (e *edgeValues) references(class string) java.Value {
	array := e.must(reflection.NewArrayNamed(e.t, "[Ljava/lang/"+class+";", edgeLengths[0]))
	for i := 0; i < objects.Length(e.t, array.Object()); i += 3 {
		element := e.must(alloc.NewString(e.t, fmt.Sprint(i)))
		if class == "Object" && i == 9 {
			element = e.mirror("[I")
		}
		objects.SetElement(e.t, array.Object(), i, element.Object())
	}
	return array
}

// restrict leaves out what would break the VM in the method too, and adds what a method's rare answer needs.
func (e *edgeValues) restrict(row intrinsic.Row) {
	offsets := func(list ...int64) []java.Value {
		for i := range list {
			list[i] += heap.ArrayData
		}
		return numbers('J', list...)
	}
	switch raw := strings.HasPrefix(row.Descriptor, "(Ljava/lang/Object;J"); {
	case raw && strings.Contains(row.Name, "Reference"):
		array := e.references("Object")
		e.pools[1] = []java.Value{array}
		e.pools[2] = offsets(0, 4, 12)
		for i := 3; i < len(e.pools); i++ {
			e.pools[i] = []java.Value{objects.Element(e.t, array.Object(), 0).Value(), e.mirror("[I"), {}}
		}
	case raw:
		e.outside = make([]int64, 8)
		e.pools[1] = append(e.arrays("[J")[:2], java.Value{})
		e.pools[2] = offsets(0, 8, 16)
		if strings.Contains(row.Name, "Unaligned") {
			e.pools[2] = offsets(0, 1, 2, 5, 7, 8)
		}
	case row.ID == intrinsic.ProfileBoolean:
		e.pools[1] = e.pools[1][:1]
	case row.ID == intrinsic.NewArray:
		e.pools[1] = numbers('I', 1, 0, 64, 65, -1, math.MinInt32)
	case row.ID == intrinsic.RefersTo:
		e.pools[1] = append(e.pools[1], e.mirror("[I"))
	case row.ID == intrinsic.IndexOfChar:
		e.pools[1] = numbers('I', 0, 1, 16, 69, 0xf0, 0xff, 0x100, 0x110, 0x10100, -1)
	case row.ID == intrinsic.CharsToBytes: // the method makes its array before it looks at the range
		e.pools[2] = numbers('I', 0, 1, 7, 8, 16, 33, 70, 71, -1)
	case row.ID == intrinsic.ArrayCopy: // so that a copy may overlap
		e.pools[2] = e.pools[0]
	case row.Name == "hashCode" && !e.method.IsStatic(): // a String would answer by another method
		e.pools[0] = e.pools[0][:3]
	}
}

// cases returns every combination of the values, or as many as are allowed, chosen by a fixed seed.
// As many that makeCase has made come first.
func (e *edgeValues) cases(allowed int) (list [][]java.Value) {
	for e.makeCase != nil && len(list) < allowed {
		list = append(list, e.makeCase())
	}
	if e.pools == nil {
		return list
	}
	combinations := 1
	for _, pool := range e.pools {
		combinations *= len(pool)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range min(combinations, allowed) {
		if combinations > allowed {
			n = random.IntN(combinations)
		}
		var args []java.Value
		for _, pool := range e.pools {
			args = append(args, pool[n%len(pool)])
			n /= len(pool)
		}
		if len(e.outside) > 0 && args[1].Object().IsNull() {
			args[2].Bits += uint64(amd64.AddressOf(&e.outside[0]))
		}
		list = append(list, args)
	}
	return list
}

// outcome describes all that a call does.
func (e *edgeValues) outcome(m *classes.Method, args []java.Value) (text string) {
	e.call(m, args, func(result java.Value, err error) {
		if err != nil {
			text = objects.Describe(e.t, err)
		} else if kind := e.method.Body().Result; kind != bytecode.Void {
			text = e.describe(e.canonical(kind, result))
		}
		if e.method.Name != "profileBoolean" { // its counts are for a compiler that wants them
			text += ", leaving " + e.describeAll(e.withParts(args)) + fmt.Sprint(e.outside)
		}
	})
	return text
}

// call runs a method and shows its result to a function. It then undoes what the method has done to its arguments.
func (e *edgeValues) call(m *classes.Method, args []java.Value, look func(java.Value, error)) {
	defer e.t.Release(e.t.Mark())
	for _, arg := range args {
		defer e.save(arg.Object())()
	}
	for i := range e.outside {
		e.outside[i] = outsideWord(i)
	}
	look(e.t.Call(m, args...))
}

// outsideWord is what the memory outside the heap holds before each call.
func outsideWord(i int) int64 { return edgeLongs[(13+i)%len(edgeLongs)] * int64(1+i/len(edgeLongs)) }

// save returns what gives an array, a cipher or a digest its present content again.
func (e *edgeValues) save(o java.Object) (restore func()) {
	t := e.t
	var steps []func()
	for _, f := range e.stateOf(o) {
		v := objects.GetField(t, o, f)
		steps = append(steps, func() { objects.SetField(t, o, f, v) }, e.save(v.Object()))
	}
	if !o.IsNull() && t.ClassOf(o).Name == "[B" {
		content := slices.Clone(objects.Elements[byte](t, o))
		return func() { copy(objects.Elements[byte](t, o), content) }
	}
	elements := e.elements(o)
	return func() {
		for _, step := range steps {
			step()
		}
		for i, element := range elements {
			if e.holdsReferences(o) {
				objects.SetElement(t, o, i, element.Object())
			} else {
				objects.SetPrimitiveElement(t, o, i, element)
			}
		}
	}
}

// stateOf returns the fields of a cipher or a digest.
func (e *edgeValues) stateOf(o java.Object) (fields []*classes.Field) {
	if o.IsNull() {
		return nil
	}
	for c := e.t.ClassOf(o); strings.HasSuffix(c.Package(), "/provider") && !c.IsArray(); c = c.Super {
		for i := range c.Fields {
			if f := &c.Fields[i]; !f.IsStatic() {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

// withParts adds to some arguments the state of a receiver, but for what no later call reads before it writes.
func (e *edgeValues) withParts(args []java.Value) []java.Value {
	scratch := []string{"W", "x", "k", "lanes", "keyStream", "startState"}
	all := slices.Clone(args)
	if !e.method.IsStatic() {
		for _, f := range e.stateOf(args[0].Object()) {
			if !slices.Contains(scratch, f.Name) {
				all = append(all, objects.GetField(e.t, args[0].Object(), f))
			}
		}
	}
	return all
}

// canonical makes all NaNs one, where Java does not say which a method gives.
func (e *edgeValues) canonical(kind bytecode.Kind, v java.Value) java.Value {
	isNaN := kind == bytecode.Double && math.IsNaN(v.Double()) ||
		kind == bytecode.Float && math.IsNaN(float64(v.Float()))
	if isNaN && strings.HasSuffix(e.method.Class.Name, "Math") {
		return java.Double(math.NaN())
	}
	return v
}

func (e *edgeValues) holdsReferences(array java.Object) bool {
	return e.t.ClassOf(array).Component.Primitive == 0
}

// elements returns those of an array. Anything else has none.
func (e *edgeValues) elements(o java.Object) []java.Value {
	if o.IsNull() || !e.t.ClassOf(o).IsArray() {
		return nil
	}
	list := make([]java.Value, objects.Length(e.t, o))
	references := e.holdsReferences(o)
	for i := range list {
		if references {
			list[i] = objects.Element(e.t, o, i).Value()
		} else {
			list[i] = objects.PrimitiveElement(e.t, o, i)
		}
	}
	return list
}

func (e *edgeValues) describe(v java.Value) string {
	o := v.Object()
	if o.IsNull() {
		return strconv.FormatUint(v.Bits, 16)
	}
	switch class := e.t.ClassOf(o); {
	case class.Name == "[B":
		return fmt.Sprintf("[B(%x)", objects.Elements[byte](e.t, o))
	case class.IsArray():
		return class.Name + e.describeAll(e.elements(o))
	case class.Name == "java/lang/Class":
		return objects.ClassFor(e.t, o).Name + ".class"
	case class.Name == "java/lang/String":
		return strconv.Quote(objects.String(e.t, o))
	default:
		return class.Name
	}
}

func (e *edgeValues) describeAll(values []java.Value) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = e.describe(v)
	}
	return "(" + strings.Join(words, " ") + ")"
}
