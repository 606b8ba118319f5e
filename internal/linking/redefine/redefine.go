// Package redefine gives loaded classes new code, by HotSpot's rules.
//
// [Prepare] parses a class file, holds it to the class that it is to replace (compare.go) and verifies it.
// [Commit] installs several at one safepoint. Each method with code becomes obsolete: its activations go on, and
// new calls reach its successor. The engines then drop what may have inlined it.
package redefine

import (
	"bytes"
	"errors"
	"slices"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Change is a class with a file that can replace its own.
type Change struct {
	class *classes.Class
	file  *classfile.File
	base  []byte
}

// Modifiable reports whether a class is of a kind that can be redefined.
func Modifiable(c *classes.Class) bool {
	isContinuation := c.Loader == c.Registry.Boot && c.Name == "jdk/internal/vm/Continuation"
	return c.File != nil && !c.Hidden && !isContinuation
}

// Prepare checks a new file of a modifiable class.
func Prepare(t *vm.Thread, c *classes.Class, given vm.Transformed) (Change, error) {
	if latest := c.Latest(); bytes.Equal(given.Bytes, latest.File.Bytes()) && bytes.Equal(given.Base, latest.Base()) {
		return Change{c, latest.File, given.Base}, loaders.LinkClass(t, c)
	}
	file, err := classfile.ParseChecked(given.Bytes, loaders.Limits(t.VM))
	if malformed, ok := errors.AsType[*classfile.Error](err); ok {
		return Change{}, java.Errorf(malformed.Class, "%s", malformed.Message)
	}
	if file.Name != c.Name {
		return Change{}, java.Errorf(java.NoClassDefFoundError, "class names don't match")
	}
	if err := loaders.LinkClass(t, c); err != nil {
		return Change{}, err
	}
	if err := compare(c, file); err != nil {
		return Change{}, err
	}
	return Change{c, file, given.Base}, loaders.Verify(t, c, file)
}

// Commit makes all the changes at once.
func Commit(t *vm.Thread, changes []Change) (err error) {
	var resume func()
	t.Block(func() { resume = t.VM.Relinker.PauseCompilers() })
	defer resume()
	t.StopTheWorld(func(threads []*vm.Thread) {
		var replaced []*classes.Method
		redefined := map[*classes.Class]bool{}
		for _, change := range changes {
			redefined[change.class] = true
			if change.file != change.class.Latest().File {
				replaced = append(replaced, change.class.Redefine(change.file, change.base)...)
			}
		}
		countRedefinition(t, redefined)
		t.VM.ReplaceObsolete(replaced)
		inUse := slices.DeleteFunc(replaced, func(m *classes.Method) bool { return !m.Used() })
		if len(inUse) > 0 {
			err = dropStaleCode(t.VM, threads, inUse)
		}
	})
	return err
}

// countRedefinition makes the library forget the members and annotations of some classes and their subtypes.
func countRedefinition(t *vm.Thread, redefined map[*classes.Class]bool) {
	count := t.VM.Known.Class.Field("classRedefinedCount")
	isRedefined := func(c *classes.Class) bool { return redefined[c] }
	for _, c := range t.VM.Classes() {
		affected := slices.ContainsFunc(c.AllInterfaces, isRedefined)
		for above := c; above != nil && !affected; above = above.Super {
			affected = redefined[above]
		}
		if affected {
			objects.SetField(t, c.Mirror(), count, java.Int(objects.GetField(t, c.Mirror(), count).Int()+1))
		}
	}
}

// dropStaleCode sees to it that no frame goes on in code that has inlined one of some obsolete methods.
// They are relinked too, for the last time: new code of an obsolete method inlines nothing.
func dropStaleCode(jvm *vm.VM, threads []*vm.Thread, obsolete []*classes.Method) error {
	jvm.Redefinitions++
	jvm.Relinker.DiscardOptimizedCode()
	var failure error
	for _, m := range slices.Concat(obsolete, callersOf(jvm, obsolete)) {
		if err := jvm.Relinker.Relink(m); err != nil {
			failure = java.Errorf("java/lang/InternalError", "%s may still run what was redefined: %v", m, err)
		}
	}
	for _, t := range threads {
		jvm.Relinker.LeaveStaleCode(t.LastFrame, t.Stack.Bottom())
	}
	return failure
}

// callersOf returns the current methods in use that may have linked a call to one of some methods.
func callersOf(jvm *vm.VM, callees []*classes.Method) (callers []*classes.Method) {
	byName := map[string][]*classes.Method{}
	for _, m := range callees {
		byName[m.Name] = append(byName[m.Name], m)
	}
	var methods []*classes.Method
	for _, c := range jvm.Classes() {
		constants := constantsFor(c, byName)
		if len(constants) == 0 {
			continue
		}
		methods = c.AppendMethods(methods[:0])
		for _, m := range methods {
			if m.Used() && !m.Obsolete() && callsAny(m, constants) {
				callers = append(callers, m)
			}
		}
	}
	return callers
}

// constantsFor returns the resolved constants of a class through which it may call one of some methods.
func constantsFor(c *classes.Class, byName map[string][]*classes.Method) (constants []int) {
	if c.File == nil {
		return nil
	}
	v := c.Latest()
	for i := range v.File.Pool.Len() {
		r := v.Constant(uint16(i)).Load()
		if r == nil || r.Method == nil {
			continue
		}
		// An invokespecial may select an override of what it names.
		reaches := func(m *classes.Method) bool {
			return m.Descriptor == r.Method.Descriptor && (m.Class == r.Method.Class || c.Is(m.Class))
		}
		if slices.ContainsFunc(byName[r.Method.Name], reaches) {
			constants = append(constants, i)
		}
	}
	return constants
}

func callsAny(m *classes.Method, constants []int) bool {
	for in := range bytecode.All(m.Body().Bytes) {
		if in.Op.Def().Traits.Has(bytecode.Calls) && slices.Contains(constants, in.Index) {
			return true
		}
	}
	return false
}
