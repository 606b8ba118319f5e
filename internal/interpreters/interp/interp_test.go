package interp_test

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tosvm/tosvm/frames"
	"github.com/tosvm/tosvm/internal/interpreters/interp"
	"github.com/tosvm/tosvm/internal/interpreters/threaded"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/testkit/machinetest"
)

// The class is of version 49, so that it may have subroutines.
const helpers = `class Cases 49 maxs
field - small B
field static wide J
field volatile shared J
field static,volatile flag Z
method - <init> ()V ; aload 0 ; invokespecial java/lang/Object <init> ()V ; return
method static warm$ ()V ; return
method static minus$ (JI)J ; lload 0 ; iload 2 ; i2l ; lsub ; lreturn
method static byte$ (I)B ; iload 0 ; ireturn
method static boolean$ (I)Z ; iload 0 ; ireturn
method static char$ (I)C ; iload 0 ; ireturn
method static short$ (I)S ; iload 0 ; ireturn
method static,synchronized locked$ ()I ; iconst_3 ; ireturn
method static divide$ (I)I ; iconst_1 ; iload 0 ; idiv ; ireturn
method public nine$ ()I ; bipush 9 ; ireturn
`

const object = "new Cases ; dup ; invokespecial Cases <init> ()V ; "

// Each case is the body of a method that returns an int, and is named for the part of the interpreter that it needs.
var cases = []struct {
	name, code string
	want       int32
	throws     string
}{
	{name: "text/short in the machine's order", code: "sipush -300", want: -300},
	{name: "text/wide iinc", code: "iconst_1 ; istore 300 ; iinc 300 -1000 ; iload 300", want: -999},
	{name: "text/long jump", code: "goto far ; repeat 300 nop ; far: ; iconst_4", want: 4},
	{name: "text/tableswitch", want: 2,
		code: "iconst_m1 ; tableswitch other -2 other hit ; other: ; iconst_1 ; ireturn ; hit: ; iconst_2"},
	{name: "text/lookupswitch", want: 2, code: "sipush 700 ; lookupswitch other -9 other 3 other 700 hit ; " +
		"other: ; iconst_1 ; ireturn ; hit: ; iconst_2"},
	{name: "text/extended intrinsic", want: 32,
		code: "ldc 4294967296L ; invokestatic java/lang/Long numberOfTrailingZeros (J)I"},
	{name: "text/narrowing return", code: "sipush 511 ; invokestatic Cases byte$ (I)B", want: -1},
	{name: "text/boolean return", code: "bipush 6 ; invokestatic Cases boolean$ (I)Z", want: 0},
	{name: "text/char return", code: "iconst_m1 ; invokestatic Cases char$ (I)C", want: 0xffff},
	{name: "text/short return", code: "ldc 98304 ; invokestatic Cases short$ (I)S", want: -0x8000},
	{name: "text/wide long", want: 12,
		code: "iconst_5 ; ldc 7L ; lstore 300 ; istore 302 ; lload 300 ; l2i ; iload 302 ; iadd"},
	{name: "text/volatile field", want: 7,
		code: object + "dup ; ldc 7L ; putfield Cases shared J ; getfield Cases shared J ; l2i"},
	{name: "text/volatile static", code: "iconst_3 ; putstatic Cases flag Z ; getstatic Cases flag Z", want: 1},
	{name: "text/volatile field of null", throws: "NullPointerException",
		code: "aconst_null ; ldc 7L ; putfield Cases shared J ; iconst_0"},
	{name: "text/unlocking return", want: 3, code: "invokestatic Cases locked$ ()I ; " +
		"ldc type:LCases; ; invokestatic java/lang/Thread holdsLock (Ljava/lang/Object;)Z ; iadd"},

	{name: "loop/back edge", want: 10, code: "iconst_0 ; istore 0 ; iconst_4 ; istore 1 ; " +
		"again: ; iload 0 ; iload 1 ; iadd ; istore 0 ; iinc 1 -1 ; iload 1 ; ifgt again ; iload 0"},
	{name: "loop/shuffle of a long", want: -3,
		code: "iconst_5 ; ldc 2L ; dup2_x1 ; pop2 ; i2l ; lsub ; l2i"},
	{name: "loop/overflowing division", code: "ldc -2147483648 ; iconst_m1 ; idiv", want: math.MinInt32},
	{name: "loop/saturating conversion", code: "ldc 1e30D ; d2i", want: math.MaxInt32},
	{name: "loop/operand below a call", want: 105,
		code: "bipush 100 ; ldc 7L ; iconst_2 ; invokestatic Cases minus$ (JI)J ; l2i ; iadd"},
	{name: "loop/virtual call", code: object + "invokevirtual Cases nine$ ()I", want: 9},
	{name: "loop/interface call", want: 3,
		code: "ldc 'abc ; invokeinterface java/lang/CharSequence length ()I"},
	{name: "loop/new arrays", want: 8,
		code: "iconst_5 ; newarray long ; arraylength ; iconst_3 ; anewarray Cases ; arraylength ; iadd"},
	{name: "loop/known type tests", want: -1, code: "ldc 'abc ; instanceof java/lang/Runnable ; " +
		"ldc 'abc ; checkcast java/lang/CharSequence ; instanceof java/lang/Comparable ; isub"},
	{name: "loop/known failed store", throws: "ArrayStoreException",
		code: "iconst_1 ; anewarray java/lang/Runnable ; iconst_0 ; ldc 'abc ; aastore ; iconst_0"},
	{name: "loop/quickened field", want: -56,
		code: object + "dup ; sipush 200 ; putfield Cases small B ; getfield Cases small B"},
	{name: "loop/quickened static", want: 1,
		code: "ldc 4294967296L ; putstatic Cases wide J ; getstatic Cases wide J ; bipush 32 ; lushr ; l2i"},

	{name: "slow/subroutine", want: 6,
		code: "iconst_5 ; istore 0 ; jsr more ; iload 0 ; ireturn ; more: ; astore 1 ; iinc 0 1 ; ret 1 ; iconst_0"},
	{name: "slow/cold body", code: "ldc 7.5D ; ldc 2D ; drem ; ldc 2D ; dmul ; d2i", want: 3},
	{name: "slow/handler", want: 8, code: "bipush 8 ; istore 0 ; try: ; iconst_1 ; iconst_0 ; " +
		"invokestatic Cases divide$ (I)I ; ireturn ; caught: ; pop ; iload 0 ; catch try caught caught any"},
	{name: "slow/null array", code: "aconst_null ; iconst_0 ; iaload", throws: "NullPointerException"},
	{name: "slow/null receiver", throws: "NullPointerException",
		code: "aconst_null ; invokevirtual Cases nine$ ()I"},
	{name: "slow/index", throws: "Index -1 out of bounds for length 2",
		code: "iconst_2 ; newarray int ; iconst_m1 ; iaload"},
	{name: "slow/negative size", code: "iconst_m1 ; newarray int ; arraylength", throws: "NegativeArraySize"},
	{name: "slow/cast", code: "ldc 'abc ; checkcast Cases ; pop ; iconst_0", throws: "ClassCastException"},
	{name: "slow/failed link", code: "getstatic Cases absent I", throws: "NoSuchFieldError"},
	{name: "slow/unheld monitor", code: object + "monitorexit ; iconst_0", throws: "IllegalMonitorState"},
}

// attach runs a function on a Java thread.
func attach(t *testing.T, machine *vm.VM, run func(*vm.Thread)) {
	t.Helper()
	thread, err := threads.Attach(machine, "test", true)
	if err != nil {
		t.Fatal(err)
	}
	defer threads.End(thread, nil)
	run(thread)
}

func TestInstructions(t *testing.T) {
	listing := helpers
	for i, c := range cases {
		listing += fmt.Sprintf("method static case%d ()I ; %s ; ireturn\n", i, c.code)
	}
	for _, engine := range []string{"switch", "table"} {
		machine, methods := machinetest.Methods(t, engine, listing)
		attach(t, machine.VM, func(thread *vm.Thread) {
			for i, c := range cases {
				// The first run links, and the second finds the quick forms.
				for run := 1; run <= 2; run++ {
					result, err := thread.Call(methods[i])
					got, want := fmt.Sprint(result.Int()), fmt.Sprint(c.want)
					if err != nil {
						got = objects.Describe(thread, err)
					}
					if c.throws == "" && got != want || !strings.Contains(got, c.throws) {
						t.Errorf("%s on %s, run %d: got %s, want %s", c.name, engine, run, got, cmp.Or(c.throws, want))
					}
				}
			}
		})
	}
}

const tiered = `class Tiered 49 maxs
method static warm$ ()V ; return
method static straight ()I ; iconst_2 ; iconst_3 ; imul ; ireturn
method static loops ()I ; iconst_5 ; iconst_0 ; istore 0
again: ; iinc 0 1 ; iload 0 ; bipush 60 ; if_icmplt again ; iload 0 ; iadd ; ireturn
method static catches ()I
try: ; aconst_null ; athrow ; caught: ; pop ; iconst_4 ; ireturn ; catch try caught caught any
method static links ()I ; iconst_1 ; getstatic java/lang/Integer SIZE I ; iadd ; ireturn
`

func expectCall(t *testing.T, thread *vm.Thread, m *classes.Method, want int32) {
	t.Helper()
	if result, err := thread.Call(m); err != nil || result.Int() != want {
		t.Errorf("%s gives %d and the error %v, want %d", m.Name, result.Int(), err, want)
	}
}

func TestColdHandsOver(t *testing.T) {
	machine, methods := machinetest.Methods(t, "switch", tiered)
	straight, loops, catches := methods[0], methods[1], methods[2]
	cold := interp.NewCold(machine.VM, threaded.New(threaded.Options{Fallback: machine.Tiers.Interpreter}))
	machine.VM.Engine = only{straight.Class, cold, machine.VM.Engine}
	attach(t, machine.VM, func(thread *vm.Thread) {
		expectCall(t, thread, straight, 6)
		if threaded.Runs(straight) {
			t.Error("a method is handed over at its first call")
		}
		for range 120 {
			expectCall(t, thread, straight, 6)
		}
		expectCall(t, thread, loops, 65)
		if threaded.Runs(loops) {
			t.Error("a short loop is handed over")
		}
		expectCall(t, thread, loops, 65) // an operand waits across the hand-over
		expectCall(t, thread, catches, 4)
	})
	for _, m := range methods[:3] {
		if !threaded.Runs(m) {
			t.Errorf("%s is not handed over", m.Name)
		}
	}
}

func TestSteppingAsksOnceForEachInstruction(t *testing.T) {
	machine, methods := machinetest.Methods(t, "switch", tiered)
	var pcs []int
	stepping := interp.Stepping(machine.VM, func(_ *vm.Thread, _, sp frames.Frame, pc int) (frames.Frame, int) {
		pcs = append(pcs, pc)
		return sp, pc
	})
	machine.VM.Engine = only{methods[3].Class, stepping, machine.VM.Engine}
	attach(t, machine.VM, func(thread *vm.Thread) { expectCall(t, thread, methods[3], 33) })
	if got := fmt.Sprint(pcs); got != "[0 1 4 5]" {
		t.Errorf("asked at %s, though getstatic is only retried once it is linked", got)
	}
}

// only gives one class an engine of its own.
type only struct {
	class       *classes.Class
	own, others vm.Engine
}

func (o only) engineOf(m *classes.Method) vm.Engine {
	if m.Class == o.class {
		return o.own
	}
	return o.others
}

func (o only) Enter(m *classes.Method) vm.Op { return o.engineOf(m).Enter(m) }

func (o only) Resume(fp frames.Frame, pc, depth int) *vm.Label {
	return o.engineOf(classes.MethodOf(fp)).Resume(fp, pc, depth)
}
