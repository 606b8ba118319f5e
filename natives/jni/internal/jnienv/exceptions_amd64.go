package jnienv

import (
	"fmt"

	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// abortStatus is what a shell reports when HotSpot aborts.
const abortStatus = 134

// raise makes an error the pending exception. If the thread is to unwind, C sees a
// bare Throwable, so that it returns.
func (e *env) raise(err error) {
	throwable, err := exceptions.Catch(e.thread, err)
	if err != nil {
		e.aborted = true
		// Without memory, C sees none.
		throwable, _ = alloc.New(e.thread, e.thread.VM.Boot.Loaded("java/lang/Throwable"))
	}
	e.thrown = throwable.Ref()
}

func exceptionFunctions(define definer) {
	define("Throw", func(e *env, a arguments) (uint64, error) { return 0, e.thread.Throw(e.object(a.Ints[1])) })
	define("ThrowNew", throwNew)
	define("ExceptionOccurred", func(e *env, _ arguments) (uint64, error) { return e.local(e.thrown), nil })
	define("ExceptionCheck", func(e *env, _ arguments) (uint64, error) { return truth(e.thrown != 0) })
	define("ExceptionClear", func(e *env, _ arguments) (uint64, error) {
		e.thrown = 0
		return 0, nil
	})
	define("ExceptionDescribe", describe)
	define("FatalError", fatalError)
}

func throwNew(e *env, a arguments) (uint64, error) {
	c, err := e.class(a.Ints[1])
	if err != nil {
		return failed, err
	}
	descriptor, values := "()V", []java.Value{{}, {}}
	if a.address(2) != 0 {
		message, err := alloc.NewModifiedString(e.thread, a.text(2))
		if err != nil {
			return failed, err
		}
		descriptor, values[1] = "(Ljava/lang/String;)V", message.Value()
	}
	constructor := c.Method("<init>", descriptor)
	if constructor == nil || !c.Is(e.thread.VM.Boot.Loaded("java/lang/Throwable")) {
		return failed, java.Errorf("java/lang/NoSuchMethodError", "%s is no Throwable with a constructor %s", c,
			descriptor)
	}
	throwable, err := e.construct(c, constructor, values)
	if err != nil {
		return failed, err
	}
	return 0, e.thread.Throw(throwable)
}

func describe(e *env, _ arguments) (uint64, error) {
	throwable := e.thread.Handle(e.thrown)
	e.thrown = 0
	if throwable.IsNull() {
		return 0, nil
	}
	name := objects.ThreadName(e.thread)
	e.thread.Block(func() { fmt.Fprintf(e.thread.VM.Stderr, "Exception in thread \"%s\" ", name) })
	if _, err := e.thread.CallVirtual(throwable, "printStackTrace", "()V"); err != nil {
		_, err = exceptions.Catch(e.thread, err)
		return 0, err
	}
	return 0, nil
}

func fatalError(e *env, a arguments) (uint64, error) {
	e.abort(a.text(1))
	return 0, nil
}

// abort ends the VM, and never returns.
func (e *env) abort(cause string) {
	report := "FATAL ERROR in native method: " + cause + "\n"
	for site := range stacks.Of(e.thread) {
		report += "\tat " + site.String() + "\n"
	}
	e.thread.ToBlocked()
	fmt.Fprint(e.thread.VM.Stderr, report)
	_ = e.thread.VM.Halt(vm.ExitStatus(abortStatus))
	select {}
}
