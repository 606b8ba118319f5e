package instrument

import (
	"maps"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/redefine"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// Redefine replaces each class by its file, after all the transformers. Either all are replaced, or none.
func (a *Agents) Redefine(t *vm.Thread, list []*classes.Class, files [][]byte) error {
	return a.replace(t, list, func(i int, x transformation) (vm.Transformed, error) {
		x.Bytes = files[i]
		return a.applyAll(t, x)
	})
}

// Retransform is Redefine with the files that the classes had before the transformers that can retransform.
func (a *Agents) Retransform(t *vm.Thread, list []*classes.Class) error {
	return a.replace(t, list, func(i int, x transformation) (vm.Transformed, error) {
		x.Bytes = list[i].Latest().Base()
		changed, err := a.apply(t, x, true)
		return vm.Transformed{Bytes: changed, Base: x.Bytes}, err
	})
}

func (a *Agents) replace(
	t *vm.Thread, list []*classes.Class, newFile func(int, transformation) (vm.Transformed, error),
) error {
	for _, c := range list {
		if !redefine.Modifiable(c) {
			return &java.Exception{Class: "java/lang/instrument/UnmodifiableClassException"}
		}
	}
	defer a.lock(t, list)()
	changes := make([]redefine.Change, len(list))
	for i, c := range list {
		if err := a.letReadAgents(t, c.Module); err != nil {
			return err
		}
		file, err := newFile(i, transformation{
			ClassFile: vm.ClassFile{Loader: c.Loader, Name: c.Name, Domain: c.Domain},
			module:    c.Module, redefined: c.Mirror(),
		})
		if err == nil {
			changes[i], err = redefine.Prepare(t, c, file)
		}
		if err != nil {
			return err
		}
	}
	return redefine.Commit(t, changes)
}

// redefinition is one that is under way.
type redefinition struct {
	thread *vm.Thread
	ended  chan struct{}
}

// lock waits until no other thread redefines any of some classes, or a slow one could undo a later one's work.
func (a *Agents) lock(t *vm.Thread, list []*classes.Class) (unlock func()) {
	own := &redefinition{t, make(chan struct{})}
	for other := a.tryLock(own, list); other != nil; other = a.tryLock(own, list) {
		t.Block(func() { <-other.ended })
	}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		maps.DeleteFunc(a.redefining, func(_ *classes.Class, r *redefinition) bool { return r == own })
		close(own.ended)
	}
}

// tryLock takes all the classes, or returns what is in the way. A transformer may redefine classes too.
func (a *Agents) tryLock(own *redefinition, list []*classes.Class) (other *redefinition) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, c := range list {
		if r := a.redefining[c]; r != nil && r.thread != own.thread {
			return r
		}
	}
	if a.redefining == nil {
		a.redefining = map[*classes.Class]*redefinition{}
	}
	for _, c := range list {
		if a.redefining[c] == nil {
			a.redefining[c] = own
		}
	}
	return nil
}
