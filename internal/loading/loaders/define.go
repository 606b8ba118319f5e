package loaders

import (
	"bytes"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/gc"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Definition is a class file to be defined, and its circumstances.
type Definition struct {
	Loader *classes.Loader
	Name   string // what the file must call itself; empty for any
	Bytes  []byte // kept, and never changed
	Source string
	Domain java.Object
	// Hidden makes a class that no loader lists. It joins NestHost's nest if that is set.
	Hidden   bool
	Strong   bool // a hidden class lives as long as its loader
	NestHost *classes.Class
	Data     java.Object // the mirror's classData

	Host *classes.Class // set for a class that the VM generated for a call site in host

	found foundIn
}

// foundIn is where the boot loader has found a class file by itself.
type foundIn uint8

const (
	notSought foundIn = iota
	inImage
	inPatch
	inAppendedPath
)

// Define makes a class from a class file, after loading its supertypes. It
// leaves a local handle that keeps the class from being unloaded.
func Define(t *vm.Thread, d Definition) (*classes.Class, error) {
	file, err := transform(t, d)
	if err != nil {
		return nil, err
	}
	arena := d.Loader.Arena
	switch {
	case d.Host != nil:
		arena = d.Host.Arena
	case d.Hidden && !d.Strong && t.VM.ClassUnloading:
		arena = t.VM.Heap.NewArena()
		defer t.VM.Heap.Unpin(arena)
	}
	if arena.Unloadable() {
		gc.CollectForClasses(t)
	}
	if err := makeRoomForClass(t, d); err != nil {
		return nil, err
	}
	c, err := define(t, d, file, arena)
	if err == nil && c.Unloadable() {
		t.Handle(c.Mirror().Ref())
	}
	return c, err
}

// transform lets agents change any class that is not hidden.
func transform(t *vm.Thread, d Definition) (vm.Transformed, error) {
	if d.Hidden || t.VM.Agents == nil {
		return vm.Transformed{Bytes: d.Bytes, Base: d.Bytes}, nil
	}
	return t.VM.Agents.Transform(t, vm.ClassFile{Loader: d.Loader, Name: d.Name, Domain: d.Domain, Bytes: d.Bytes})
}

// makeRoomForClass fails unless a class fits within MaxMetaspace, after collections if need be.
func makeRoomForClass(t *vm.Thread, d Definition) error {
	counts := t.VM.MaxMetaspace != vm.Unlimited && d.Loader != t.VM.Boot
	if counts && !gc.CollectForMetaspace(t, classes.MetaspaceFor(d.Bytes)) {
		return vm.Exhausted(t, "Metaspace")
	}
	return nil
}

func define(t *vm.Thread, d Definition, file vm.Transformed, arena *heap.Arena) (*classes.Class, error) {
	defer t.Release(t.Mark())
	origin := classes.Origin{
		Loader: d.Loader, Arena: arena, Name: d.Name, Source: d.Source, Hidden: d.Hidden, Host: d.Host,
		Bytes: file.Bytes, Base: file.Base,
		Changed: d.found == inPatch || !bytes.Equal(file.Bytes, d.Bytes), Appended: d.found == inAppendedPath,
	}
	c, err := classes.Derive(origin, Limits(t.VM))
	if err != nil {
		return nil, err
	}
	if d.NestHost != nil {
		c.JoinNest(d.NestHost)
		c.Retain(d.NestHost)
	}
	c.Domain, err = c.Keep(d.Domain)
	if err != nil {
		return nil, err
	}
	if err := loadSupertypes(t, c); err != nil {
		return nil, err
	}
	if err := c.LayOut(); err != nil {
		return nil, err
	}
	noteOverrides(t, c)
	winner, err := publish(t, c, d.Data)
	if err == nil && winner != c && d.found == notSought {
		return nil, java.Errorf(java.LinkageError, "loader %s attempted duplicate class definition for %s. (%s)",
			describeLoader(t, c.Loader), c, whereIs(t, winner))
	}
	return winner, err
}

// Limits returns which class files a VM accepts.
func Limits(jvm *vm.VM) classfile.Limits {
	return classfile.Limits{MaxMajor: jvm.MaxMajor(), Preview: jvm.Preview}
}

// noteOverrides deoptimizes the code that counted on there being no such class. It comes before any instance.
func noteOverrides(t *vm.Thread, c *classes.Class) {
	for old := range c.Overrides() {
		if old.MarkOverridden() {
			t.StopTheWorld(func([]*vm.Thread) {
				t.VM.Optimizer.Overridden(old)
				old.DropDependencies()
			})
		}
	}
}

// publish gives a new class its mirror, and makes it known. Of two threads that load the same
// boot class, or make the same array class, the second takes the first one's.
func publish(t *vm.Thread, c *classes.Class, classData java.Object) (*classes.Class, error) {
	if err := MakeMirror(t, c, classData); err != nil {
		return nil, err
	}
	winner, err := t.VM.Add(c)
	if err != nil {
		return nil, err
	}
	if winner == c && c.File != nil {
		logLoading(t.VM, c)
	}
	return winner, nil
}

// ArrayOf returns the class of arrays of a component.
func ArrayOf(t *vm.Thread, component *classes.Class) (*classes.Class, error) {
	if c := component.KnownArray(); c != nil {
		return c, nil
	}
	c, err := classes.NewArrayClass(component)
	if err != nil {
		return nil, err
	}
	return publish(t, c, java.Object{})
}

// DefinePrimitives makes the classes of the primitive types and of their arrays, and that of void.
func DefinePrimitives(t *vm.Thread) error {
	for i, descriptor := range []byte(java.PrimitiveLetters) {
		c, err := t.VM.NewPrimitiveClass(descriptor)
		if err == nil {
			_, err = publish(t, c, java.Object{})
		}
		if err == nil && descriptor != 'V' {
			t.VM.Known.Arrays[i], err = ArrayOf(t, c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
