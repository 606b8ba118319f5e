package instrument

import (
	"errors"
	"fmt"

	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

const (
	implementation = "sun/instrument/InstrumentationImpl"
	modules        = "jdk/internal/module/Modules"
)

// ExtendBootPath appends a jar's Boot-Class-Path to the boot loader's search. As on a class path, an entry that is
// not there counts for nothing.
func (jar Jar) ExtendBootPath(jvm *vm.VM) {
	for _, path := range jar.BootPath {
		_ = jvm.BootPath.Add("", path)
	}
}

// AppendToClassPath appends a jar to the search of the system class loader.
func AppendToClassPath(t *vm.Thread, jar string) error {
	defer t.Release(t.Mark())
	const name, descriptor = "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V"
	loader, err := loaders.CallStatic(t, "java/lang/ClassLoader", "getSystemClassLoader", "()Ljava/lang/ClassLoader;")
	if err != nil {
		return err
	}
	if c := t.ClassOf(loader.Object()); c.FindMethod(name, descriptor) == nil {
		return java.Errorf("java/lang/UnsupportedOperationException",
			"the system class loader, a %s, has no %s", c, name)
	}
	path, err := alloc.NewString(t, jar)
	if err == nil {
		_, err = t.CallVirtual(loader.Object(), name, descriptor, path.Value())
	}
	return err
}

// StartAtLaunch starts an agent of the command line, whose boot path has been added. It prints what that throws.
func (a *Agents) StartAtLaunch(t *vm.Thread, jar Jar) error {
	err := AppendToClassPath(t, jar.Path)
	if err == nil {
		err = a.start(t, jar, false)
	}
	if errors.Is(err, java.ErrThrown) {
		printFailure(t, err)
		return fmt.Errorf("the agent %s did not start", jar.Path)
	} else if err != nil {
		return fmt.Errorf("the agent %s did not start: %w", jar.Path, err)
	}
	return nil
}

// StartInMainJar starts the Launcher-Agent-Class of the jar that the launcher is about to run.
func (a *Agents) StartInMainJar(t *vm.Thread, path string) error {
	jar, err := ReadJar(path, Launcher)
	if err != nil {
		return java.Errorf("java/lang/InternalError", "%v", err)
	}
	jar.ExtendBootPath(t.VM)
	return a.start(t, jar, false)
}

// Outcome is how loading an agent into a running VM has ended, as the attach protocol numbers it.
type Outcome int

// The outcomes.
const (
	Loaded         Outcome = 0
	BadJar         Outcome = 100
	NotOnClassPath Outcome = 101
	StartFailed    Outcome = 102
)

// Attach starts the agent in JAR or JAR=OPTIONS in a running VM, and prints why if it fails. Warn asks for the
// library's warning about that, where it has one.
func (a *Agents) Attach(t *vm.Thread, argument string, warn bool) Outcome {
	defer t.Release(t.Mark())
	jar, err := ReadJar(argument, Attached)
	if err != nil {
		fmt.Fprintln(t.VM.Stderr, "tosvm:", err)
		return BadJar
	}
	if err := AppendToClassPath(t, jar.Path); err != nil {
		printFailure(t, err)
		return NotOnClassPath
	}
	jar.ExtendBootPath(t.VM)
	name, err := alloc.NewString(t, "java.instrument")
	if err == nil {
		_, err = loaders.CallStatic(t, modules, "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;", name.Value())
	}
	if err == nil {
		err = a.start(t, jar, warn)
	}
	if err != nil {
		printFailure(t, err)
		return StartFailed
	}
	return Loaded
}

// start gives an agent its Instrumentation, and calls its premain or agentmain.
func (a *Agents) start(t *vm.Thread, jar Jar, warn bool) error {
	defer t.Release(t.Mark())
	c, err := loaders.BootClass(t, implementation)
	if err != nil {
		return err
	}
	agent := &Agent{Jar: jar}
	descriptor := "(JZZ)V"
	args := []java.Value{java.Long(a.add(agent)), java.Bool(jar.CanRedefine), java.Bool(jar.CanPrefix)}
	if c.Method("<init>", descriptor) == nil {
		descriptor = "(JZZZ)V"
		args = append(args, java.Bool(warn))
	}
	instrumentation, err := loaders.Construct(t, implementation, descriptor, args...)
	if err != nil {
		return err
	}
	agent.instrumentation, err = t.Global(instrumentation)
	if err != nil {
		return err
	}
	class, err := alloc.NewString(t, jar.class)
	var options java.Object
	if err == nil && jar.hasOptions {
		options, err = alloc.NewString(t, jar.options)
	}
	if err == nil {
		const twoStrings = "(Ljava/lang/String;Ljava/lang/String;)V"
		_, err = t.CallVirtual(instrumentation, jar.start.method, twoStrings, class.Value(), options.Value())
	}
	return err
}

// printFailure reports a failure as an exception that nothing has caught, and lets the thread go on.
func printFailure(t *vm.Thread, failure error) {
	defer t.Release(t.Mark())
	if thrown, err := exceptions.Catch(t, failure); err == nil {
		_, _ = t.CallVirtual(t.Object(), "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", thrown.Value())
	}
	t.Pending = 0
}
