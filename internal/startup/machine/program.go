package machine

import (
	"fmt"
	"slices"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/threads"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/jshell"
	"github.com/tosvm/tosvm/internal/startup/options"
)

const launcherHelper = "sun/launcher/LauncherHelper"

// Run starts the machine, does what a command line asks, and returns as [Machine.Wait] does.
func (m *Machine) Run(c *options.Command) error {
	if c.Main != "" {
		command := options.Property{Key: "sun.java.command", Value: c.JavaCommand(m.VM.JDK.Feature)}
		m.Host.Properties = slices.Insert(m.Host.Properties, 0, command)
	}
	m.Start(func(t *vm.Thread) { m.Finish(t, m.perform(t, c)) })
	return m.Wait()
}

func (m *Machine) perform(t *vm.Thread, c *options.Command) error {
	if c.ShowSettings != "" {
		if err := showSettings(t, c); err != nil {
			return err
		}
	}
	if c.Version != options.Nowhere {
		if err := m.printVersion(t, c); err != nil {
			return err
		}
	}
	if c.JShell != "" {
		if err := jshell.Connect(t, c.JShell); err != nil {
			return m.VM.Halt(err)
		}
	}
	switch c.Action {
	case options.Run, options.DryRun:
		return m.runMain(t, c)
	case options.ShowSettingsOnly:
		return m.VM.Halt(options.ErrNoMain)
	case options.ListModules:
		_, err := loaders.CallStatic(t, launcherHelper, "listModules", "()V")
		return err
	case options.DescribeModule:
		return describeModule(t, c.Main)
	}
	return nil
}

// showSettings passes on the heap's sizes as they were given. For a zero, the library finds the size itself.
func showSettings(t *vm.Thread, c *options.Command) error {
	option, err := alloc.NewString(t, c.ShowSettings)
	if err != nil {
		return err
	}
	_, err = loaders.CallStatic(t, launcherHelper, "showSettings", "(ZLjava/lang/String;JJJ)V",
		java.Bool(true), option.Value(), java.Long(c.InitialHeap), java.Long(c.MaxHeap), java.Long(c.StackSize))
	return err
}

func (m *Machine) printVersion(t *vm.Thread, c *options.Command) error {
	const versionProps = "java/lang/VersionProps"
	if c.Action != options.PrintFullVersion {
		_, err := loaders.CallStatic(t, versionProps, "print", "(Z)V", java.Bool(c.Version == options.Stderr))
		return err
	}
	class, err := loaders.BootClass(t, versionProps)
	if err != nil {
		return err
	}
	constant := func(f *classes.Field) string {
		return objects.String(t, objects.GetField(t, java.Object{}, f).Object())
	}
	launcher := constant(class.Field("launcher_name"))
	version := constant(class.Field("java_runtime_version"))
	if c.Version == options.Stderr {
		fmt.Fprintf(m.Host.Stderr, "%s full version %q\n", launcher, version)
	} else {
		fmt.Fprintln(m.Host.Stdout, launcher, version)
	}
	return nil
}

func describeModule(t *vm.Thread, module string) error {
	name, err := platformString(t, module)
	if err != nil {
		return err
	}
	_, err = loaders.CallStatic(t, launcherHelper, "describeModule", "(Ljava/lang/String;)V", name.Value())
	return err
}

// runMain loads a command's main class and calls its main method. The error is
// what that throws. For a class that cannot be run, the library prints why and exits.
func (m *Machine) runMain(t *vm.Thread, c *options.Command) error {
	defer t.Release(t.Mark())
	what, words := c.Entry(m.VM.JDK.Feature)
	name, err := platformString(t, what)
	if err != nil {
		return err
	}
	m.loadingMain.Store(true)
	mirror, err := loaders.CallStatic(t, launcherHelper, "checkAndLoadMain", "(ZILjava/lang/String;)Ljava/lang/Class;",
		java.Bool(true), java.Int(int32(c.Mode)), name.Value())
	if err != nil || c.Action == options.DryRun {
		return err
	}
	m.loadingMain.Store(false)
	decode := func(word string) (java.Object, error) { return platformString(t, word) }
	args, err := reflection.ArrayFrom(t, "[Ljava/lang/String;", words, decode)
	if err != nil {
		return err
	}
	class := objects.ClassFor(t, mirror.Object())
	gc.StartStress(t)
	if err := loaders.Initialize(t, class); err != nil {
		return err
	}
	return callMain(t, class, args)
}

// LoadingMain reports whether Run got as far as looking for the main class, and no further.
func (m *Machine) LoadingMain() bool { return m.loadingMain.Load() }

// callMain calls the main method that the library has chosen.
func callMain(t *vm.Thread, class *classes.Class, words java.Object) error {
	static, takesWords := mainForm(t)
	descriptor := "()V"
	var args []java.Value
	if takesWords {
		descriptor = "([Ljava/lang/String;)V"
		args = append(args, words.Value())
	}
	if static {
		_, err := t.Call(class.FindMethod("main", descriptor), args...)
		return err
	}
	instance, err := alloc.New(t, class)
	if err == nil {
		_, err = t.Call(class.Method("<init>", "()V"), instance.Value())
	}
	if err == nil {
		_, err = t.CallVirtual(instance, "main", descriptor, args...)
	}
	return err
}

// mainForm reads what LauncherHelper has noted of the main method: nothing in JDK 17,
// bits in 21, and later two flags.
func mainForm(t *vm.Thread) (static, takesWords bool) {
	const noWordsBit, instanceBit = 1, 2
	helper := t.VM.Boot.Loaded(launcherHelper)
	read := func(name string) java.Value { return objects.GetField(t, java.Object{}, helper.Field(name)) }
	switch {
	case helper.Field("mainType") != nil:
		return read("mainType").Int()&instanceBit == 0, read("mainType").Int()&noWordsBit == 0
	case helper.Field("isStaticMain") != nil:
		return read("isStaticMain").Bool(), !read("noArgMain").Bool()
	}
	return true, true
}

// platformString decodes a word of the command line in the locale's encoding.
func platformString(t *vm.Thread, word string) (java.Object, error) {
	bytes, err := alloc.NewBytes(t, []byte(word))
	if err != nil {
		return java.Object{}, err
	}
	s, err := loaders.CallStatic(t, launcherHelper, "makePlatformString", "(Z[B)Ljava/lang/String;",
		java.Bool(true), bytes.Value())
	return s.Object(), err
}

// Finish ends the main thread, which reports its failure if it has one. As
// DestroyJavaVM does, it then waits for the last thread that is no daemon, runs
// the shutdown hooks and halts the VM.
func (m *Machine) Finish(main *vm.Thread, failure error) {
	status := vm.ExitStatus(0)
	if failure != nil {
		status = 1
	}
	threads.End(main, failure)
	if t, err := threads.Attach(m.VM, "DestroyJavaVM", false); err == nil {
		threads.AwaitOthers(t)
		_, _ = loaders.CallStatic(t, "java/lang/Shutdown", "shutdown", "()V") // as on HotSpot, what it throws is lost
		defer t.Discard()
	} else {
		// The heap is too full for another Thread, and so for the hooks.
		m.VM.AwaitUsers()
	}
	_ = m.VM.Halt(status)
}
