package diagnostics

import (
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/monitors"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// threadDump writes in HotSpot's form, which many programs read. It runs at a safepoint.
type threadDump struct {
	t   *vm.Thread
	out io.Writer
}

func (c call) threads() error {
	c.printThreads(c.t, c.out, c.args.on("-l"))
	return nil
}

// threadsToFile leaves the work to the library, which knows the virtual threads.
func (c call) threadsToFile() error {
	byFormat := map[string]string{"": "dumpThreads", "plain": "dumpThreads", "json": "dumpThreadsToJson"}
	method := byFormat[c.args["-format"]]
	switch {
	case c.jvm.JDK.Feature < 21:
		return badArgument("Thread.dump_to_file takes JDK 21 or later; use Thread.print")
	case method == "":
		return badArgument("The option '-format' takes plain or json, and not '%s'.", c.args["-format"])
	}
	path, err := alloc.NewString(c.t, options.WithProcessID(c.args["filepath"]))
	if err != nil {
		return err
	}
	reply, err := callJava(c.t, "jdk/internal/vm/ThreadDumper", method, "(Ljava/lang/String;Z)[B",
		path.Value(), java.Bool(c.args.on("-overwrite")))
	if err == nil {
		_, err = c.out.Write(objects.Elements[byte](c.t, reply))
	}
	return err
}

func (s *Service) printThreads(t *vm.Thread, out io.Writer, withSynchronizers bool) {
	defer t.Release(t.Mark())
	d := threadDump{t, out}
	d.printf("%s\nFull thread dump tosvm (%s %s):\n\n",
		time.Now().Format(time.DateTime), t.VM.JDK.Version, s.config.Options.Engine)
	t.StopTheWorld(func([]*vm.Thread) {
		var held map[heap.Ref][]java.Object
		if withSynchronizers {
			held = Synchronizers(t)
		}
		for _, other := range JavaThreads(t.VM) {
			if objects.ThreadFields(t, other.Object()).IsNull() { // it is still in its constructor
				continue
			}
			d.heading(other)
			d.stack(other)
			if withSynchronizers {
				d.synchronizers(held[other.Self])
			}
			d.printf("\n")
		}
		d.deadlocks(Deadlocks(t, true))
	})
}

func (d threadDump) printf(format string, args ...any) { fmt.Fprintf(d.out, format, args...) }

func (d threadDump) name(thread java.Object) string {
	return `"` + objects.String(d.t, objects.GetObject(d.t, thread, "name")) + `"`
}

// address is what a heap dump has for the object, until it moves.
func address(o java.Object) string { return fmt.Sprintf("0x%016x", uint64(o.Ref())*8) }

func (d threadDump) object(o java.Object) string {
	class := d.t.ClassOf(o)
	if class == d.t.VM.Known.Class {
		return fmt.Sprintf("<%s> (a %s for %s)", address(o), class, objects.ClassFor(d.t, o))
	}
	return fmt.Sprintf("<%s> (a %s)", address(o), class)
}

func (d threadDump) heading(other *vm.Thread) {
	thread, status := other.Object(), d.t.StatusOf(other)
	d.printf("%s #%d", d.name(thread), objects.Get(d.t, thread, "tid").Long())
	if other.Daemon {
		d.printf(" daemon")
	}
	d.printf(" prio=%d", objects.Get(d.t, objects.ThreadFields(d.t, thread), "priority").Int())
	if spent := ProcessorTime(other, AllTime); spent >= 0 {
		d.printf(" cpu=%.2fms", time.Duration(spent).Seconds()*1000)
	}
	d.printf(" tid=0x%016x nid=%#x %s\n", other.Address(), other.OSThread(), activity(status))
	d.printf("   java.lang.Thread.State: %s\n", status)
}

func activity(status vm.Status) string {
	switch status {
	case vm.Contending:
		return "waiting for monitor entry"
	case vm.Waiting, vm.TimedWaiting:
		return "in Object.wait()"
	case vm.Sleeping, vm.Parked, vm.TimedParked:
		return "waiting on condition"
	default:
		return "runnable"
	}
}

// Clock is the low bits of the id of a thread's clock, as Linux composes it.
type Clock int32

// The clocks.
const (
	UserTime Clock = 0b101
	AllTime  Clock = 0b110
)

// ProcessorTime returns a thread's nanoseconds on a processor, or -1 if they are not known.
func ProcessorTime(t *vm.Thread, clock Clock) int64 {
	var now unix.Timespec
	if t.OSThread() == 0 || unix.ClockGettime(^int32(t.OSThread())<<3|int32(clock), &now) != nil {
		return -1
	}
	return now.Nano()
}

func (d threadDump) stack(other *vm.Thread) {
	defer d.t.Release(d.t.Mark())
	if stacks.IsCarrier(other) {
		for site := range stacks.OfCarrier(other) {
			d.site(site)
		}
		d.printf("   Mounted virtual thread #%d\n", objects.Get(d.t, other.CurrentObject(), "tid").Long())
	}
	state := monitors.StateOf(d.t, other)
	held := state.Held
	depth := 0
	for site := range stacks.Of(other) {
		d.site(site)
		if depth == 0 {
			d.wait(WaitOf(d.t, other), state.Waits)
		}
		for ; len(held) > 0 && held[0].Depth == depth; held = held[1:] {
			d.printf("\t- locked %s\n", d.object(held[0].Object))
		}
		depth++
	}
}

func (d threadDump) site(site stacks.Site) {
	if site.Method.Body().Hidden {
		return
	}
	line := site.String()
	if module := moduleOf(site.Method.Class); module != "" {
		line = strings.Replace(line, "(", "("+module+"/", 1)
	}
	d.printf("\tat %s\n", line)
}

func (d threadDump) wait(w Wait, inObjectWait bool) {
	switch {
	case w.Lock.IsNull():
	case !w.IsMonitor:
		d.printf("\t- parking to wait for  %s\n", d.object(w.Lock))
	case inObjectWait:
		d.printf("\t- waiting on %s\n", d.object(w.Lock))
	default:
		d.printf("\t- waiting to lock %s\n", d.object(w.Lock))
	}
}

func (d threadDump) synchronizers(held []java.Object) {
	d.printf("\n   Locked ownable synchronizers:\n")
	for _, lock := range held {
		d.printf("\t- %s\n", d.object(lock))
	}
	if len(held) == 0 {
		d.printf("\t- None\n")
	}
}

func (d threadDump) deadlocks(cycles [][]*vm.Thread) {
	for _, cycle := range cycles {
		d.printf("\nFound one Java-level deadlock:\n%s\n", strings.Repeat("=", 29))
		for _, other := range cycle {
			w := WaitOf(d.t, other)
			form := "waiting for ownable synchronizer %s, (a %s)"
			if w.IsMonitor {
				form = "waiting to lock monitor %s (object %[1]s, a %s)"
			}
			d.printf("%s:\n  ", d.name(other.Object()))
			d.printf(form, address(w.Lock), d.t.ClassOf(w.Lock))
			d.printf(",\n  which is held by %s\n\n", d.name(w.Owner))
		}
		d.printf("Java stack information for the threads listed above:\n%s\n", strings.Repeat("=", 51))
		for _, other := range cycle {
			d.printf("%s:\n", d.name(other.Object()))
			d.stack(other)
		}
	}
	switch {
	case len(cycles) == 1:
		d.printf("\nFound 1 deadlock.\n\n")
	case len(cycles) > 1:
		d.printf("\nFound %d deadlocks.\n\n", len(cycles))
	}
}
