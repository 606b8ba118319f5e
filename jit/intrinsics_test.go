package jit_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/linker"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/intrinsic"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/machine"
	"github.com/tosvm/tosvm/internal/testkit/jasm"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
	"github.com/tosvm/tosvm/jit"
	"github.com/tosvm/tosvm/jit/internal/build"
	"github.com/tosvm/tosvm/jit/internal/routines"
)

// The cases of a row: with the arguments in parameters, and with them as constants, which takes a class for each.
// A shortcut has its own, which take longer.
const parameterCases, constantCases, shortcutCases = 300, 16, 120

// Each row of the table of intrinsics is called from a small class, where an engine replaces the call. Its
// result, its exception and what it leaves in its arguments must be those of a call of the method from Go,
// which nothing replaces.
func TestEveryIntrinsicActsAsItsMethod(t *testing.T) {
	engines := []string{"switch", "table", "closure", "threaded"}
	if jit.Supported {
		engines = append(engines, "jit,threshold=0,strict=on", "opt,threshold=2,strict=on")
	}
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			machinetest.OnThread(t, engine, func(m *machine.Machine, thread *vm.Thread) error {
				tester := intrinsicTester{T: t, machine: m, thread: thread, optimizes: strings.HasPrefix(engine, "opt")}
				for _, row := range intrinsic.Rows() {
					if err := tester.check(row); err != nil {
						t.Errorf("%s: %s", row, objects.Describe(thread, err))
					}
				}
				return nil
			})
		})
	}
}

// The routines have other code for narrower vectors, and some give way to the methods.
func TestIntrinsicsWithoutExtensions(t *testing.T) {
	if !jit.Supported {
		t.Skip("there is no optimizing compiler here")
	}
	for _, off := range []string{"cpu.avx2=off", "cpu.avx=off,cpu.avx2=off,cpu.aes=off,cpu.bmi2=off,cpu.fma=off"} {
		command := exec.CommandContext(t.Context(), os.Args[0], "-test.short", "-test.run=EveryIntrinsic/^opt")
		command.Env = append(os.Environ(), "GODEBUG="+off)
		if output, err := command.CombinedOutput(); err != nil {
			t.Errorf("with %s: %v\n%s", off, err, output)
		}
	}
}

// hasEveryExtension reports whether every intrinsic applies on this processor.
func hasEveryExtension() bool { return cpu.X86.HasFMA && routines.AllAvailable() }

// onlyIn has, for each method that some releases lack, the first and the last tested release that has it.
var onlyIn = map[string][2]int{
	"java/lang/StringCoding.countPositives([BII)I": {21, math.MaxInt},
	"java/lang/Integer.compress(II)I":              {21, math.MaxInt},
	"java/lang/Integer.expand(II)I":                {21, math.MaxInt},
	"java/lang/Long.compress(JJ)J":                 {21, math.MaxInt},
	"java/lang/Long.expand(JJ)J":                   {21, math.MaxInt},
	"java/lang/Integer.stringSize(I)I":             {17, 21},
	"java/lang/Integer.getChars(II[B)I":            {17, 21},
	"java/lang/Long.stringSize(J)I":                {17, 21},
	"java/lang/Long.getChars(JI[B)I":               {17, 21},
	"java/lang/StringUTF16.equals([B[B)Z":          {17, 21},
}

type intrinsicTester struct {
	*testing.T
	machine   *machine.Machine
	thread    *vm.Thread
	optimizes bool

	row    intrinsic.Row
	method *classes.Method
	// replaced reports whether the optimizing compiler has been seen to use the row, or has no need to.
	replaced bool
}

func (t *intrinsicTester) check(row intrinsic.Row) error {
	if row.Instruction == bytecode.Nop && !t.optimizes || row.Instruction != bytecode.Nop && testing.Short() {
		return nil
	}
	if row.Class == "jdk/internal/util/DecimalDigits" && t.feature() < 25 { // the whole class is new
		return nil
	}
	defer t.thread.Release(t.thread.Mark())
	class, err := loaders.BootClass(t.thread, row.Class)
	if err == nil {
		err = loaders.Initialize(t.thread, class)
	}
	if err != nil {
		return err
	}
	t.row = row
	t.method = class.Method(row.Name, row.Descriptor)
	if t.method == nil {
		if releases, some := onlyIn[row.String()]; !some || releases[0] <= t.feature() && t.feature() <= releases[1] {
			return errors.New("the JDK has no such method")
		}
		return nil
	}
	if t.optimizes && build.HasShortcut(row.ID) {
		if err := t.machine.Tiers.Compiler.KeepUnoptimized(t.method); err != nil {
			return err
		}
	}
	t.replaced = !t.optimizes || row.Instruction != bytecode.Nop || row.ID == intrinsic.ReachabilityFence ||
		row.Name == "IEEEremainder" && !t.method.IsNative() || testing.Short() || !hasEveryExtension()
	err = t.checkCases()
	if err == nil && !t.replaced {
		err = errors.New("the optimizing compiler never replaced the call")
	}
	return err
}

func (t *intrinsicTester) noteReplaced(caller *classes.Method) (err error) {
	if !t.replaced {
		t.replaced, err = t.machine.Tiers.Compiler.IntrinsicsMatter(caller)
	}
	return err
}

func (t *intrinsicTester) checkCases() error {
	if t.row.ID == intrinsic.CallerClass {
		return t.checkCallerClass()
	}
	values, err := newEdgeValues(t.thread, t.method, t.row)
	if err != nil {
		return err
	}
	if !t.optimizes || build.HasExpansion(t.row.ID) {
		err = t.checkWithParameters(values)
	}
	if err == nil && t.optimizes && build.HasExpansion(t.row.ID) && !testing.Short() {
		err = t.checkWithConstants(values)
	}
	if err == nil && t.optimizes && build.HasShortcut(t.row.ID) {
		err = t.checkShortcut(values)
	}
	return cmp.Or(err, values.err)
}

// checkShortcut compares the method's optimized code with what it did before it was allowed any.
func (t *intrinsicTester) checkShortcut(values *edgeValues) error {
	cases := values.cases(shortcutCases)
	wanted := make([]string, len(cases))
	for i, args := range cases {
		wanted[i] = values.outcome(t.method, args)
	}
	t.machine.Tiers.Compiler.OptimizeNow(t.method)
	if err := t.warmUp(t.method, values, values.harmless); err != nil {
		return err
	}
	for i, args := range cases {
		if got := values.outcome(t.method, args); got != wanted[i] {
			return fmt.Errorf("by itself, for %s\n got %s\nwant %s", values.describeAll(args), got, wanted[i])
		}
		// A body that traps has taken the shortcut's code with it.
		if !build.HasExpansion(t.row.ID) && !jit.RunsOptimized(t.method) {
			t.machine.Tiers.Compiler.OptimizeNow(t.method)
		}
	}
	return nil
}

func (t *intrinsicTester) feature() int { return t.machine.VM.JDK.Feature }

// parameters returns the descriptors of a method's arguments, the receiver first.
func parameters(m *classes.Method) []string {
	list := slices.Collect(classfile.Parameters(m.Descriptor))
	if !m.IsStatic() {
		list = slices.Insert(list, 0, "L"+m.Class.Name+";")
	}
	return list
}

// prefix returns the letter that starts the loads and returns of a type.
func prefix(descriptor string) string {
	return map[bytecode.Kind]string{
		bytecode.Int: "i", bytecode.Long: "l", bytecode.Float: "f", bytecode.Double: "d", bytecode.Ref: "a",
	}[bytecode.KindOf(descriptor)]
}

// define makes a class that may call all of the method's class, and returns its first method.
func (t *intrinsicTester) define(members string) (*classes.Method, error) {
	classes, err := jasm.Assemble("class " + t.method.Class.Package() + "/Caller 61 maxs\n" + members)
	if err != nil {
		return nil, err
	}
	definition := loaders.Definition{Loader: t.machine.VM.Boot, Bytes: classes[0].Bytes, Hidden: true, Strong: true}
	definition.NestHost, err = linker.NestHost(t.thread, t.method.Class)
	if err != nil {
		return nil, err
	}
	class, err := loaders.Define(t.thread, definition)
	if err != nil {
		return nil, err
	}
	return &class.Methods[0], loaders.Initialize(t.thread, class)
}

// newCaller returns a method that passes on its arguments, or else the constants in its class's fields.
func (t *intrinsicTester) newCaller(constants bool) (*classes.Method, error) {
	var fields, code string
	types := parameters(t.method)
	local := 0
	for i, descriptor := range types {
		if constants {
			fields += fmt.Sprintf("field static,final a%d %s\n", i, descriptor)
			code += fmt.Sprintf("getstatic %s/Caller a%d %s\n", t.method.Class.Package(), i, descriptor)
		} else {
			code += fmt.Sprintf("%sload %d\n", prefix(descriptor), local)
		}
		local += bytecode.KindOf(descriptor).Slots()
	}
	invoke := "invokevirtual"
	if t.method.IsStatic() {
		invoke = "invokestatic"
	} else if t.row.Name == "<init>" {
		invoke = "invokespecial"
	}
	result := classfile.Result(t.row.Descriptor)
	return t.define(fmt.Sprintf("%smethod static call (%s)%s\n%s%s %s %s %s\n%sreturn", fields,
		strings.Join(types, ""), result, code, invoke, t.row.Class, t.row.Name, t.row.Descriptor, prefix(result)))
}

// compare runs one case through a caller, and reports a difference from the method.
func (t *intrinsicTester) compare(caller *classes.Method, values *edgeValues, args []java.Value) error {
	want := values.outcome(t.method, args)
	if t.row.ID == intrinsic.IsCompileConstant { // either answer is right
		return nil
	}
	if got := values.outcome(caller, args); got != want {
		return fmt.Errorf("for %s\n got %s\nwant %s", values.describeAll(args), got, want)
	}
	return nil
}

// warmUp calls a caller until the optimizing compiler, if there is one, has taken it.
func (t *intrinsicTester) warmUp(caller *classes.Method, values *edgeValues, args []java.Value) error {
	for range 20 {
		if !t.optimizes || jit.RunsOptimized(caller) {
			return t.noteReplaced(caller)
		}
		values.call(caller, args, func(java.Value, error) {})
	}
	return errors.New("the caller is not optimized")
}

func (t *intrinsicTester) checkWithParameters(values *edgeValues) (err error) {
	var caller *classes.Method
	for _, args := range values.cases(parameterCases) {
		// After an uncommon trap the call would no longer be replaced.
		if caller == nil || t.optimizes && !jit.RunsOptimized(caller) {
			caller, err = t.newCaller(false)
			if err == nil {
				err = t.warmUp(caller, values, values.harmless)
			}
		}
		if err == nil {
			err = t.compare(caller, values, args)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *intrinsicTester) checkWithConstants(values *edgeValues) error {
	for _, args := range append(values.cases(constantCases), values.harmless) {
		caller, err := t.newCaller(true)
		if err != nil {
			return err
		}
		for i, arg := range args {
			objects.SetField(t.thread, java.Object{}, &caller.Class.Fields[i], arg)
		}
		if err := t.warmUp(caller, values, args); err != nil {
			return err
		}
		if err := t.compare(caller, values, args); err != nil {
			return fmt.Errorf("with constants, %w", err)
		}
	}
	return nil
}

// checkCallerClass asks through a method of the JDK that may, and is inlined.
func (t *intrinsicTester) checkCallerClass() error {
	const lookup = "java/lang/invoke/MethodHandles$Lookup"
	caller, err := t.define(`method static call ()Ljava/lang/Class;
		invokestatic java/lang/invoke/MethodHandles lookup ()L` + lookup + `;
		invokevirtual ` + lookup + ` lookupClass ()Ljava/lang/Class; ; areturn`)
	if err != nil {
		return err
	}
	for range 20 {
		got, err := t.thread.Call(caller)
		if err != nil {
			return err
		}
		if !got.Object().Same(caller.Class.Mirror()) {
			return fmt.Errorf("the caller is %s", objects.ClassFor(t.thread, got.Object()))
		}
	}
	return t.noteReplaced(caller)
}
