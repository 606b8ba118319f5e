package exceptions

import (
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/reflection"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// NewStackTrace makes a StackTraceElement[].
func NewStackTrace(t *vm.Thread, sites []stacks.Site) (java.Object, error) {
	c, err := loaders.BootClass(t, "java/lang/StackTraceElement")
	if err != nil {
		return java.Object{}, err
	}
	newElement := func(site stacks.Site) (java.Object, error) {
		element, err := alloc.New(t, c)
		if err != nil {
			return element, err
		}
		return element, FillStackElement(t, element, site)
	}
	return reflection.ArrayFrom(t, "[Ljava/lang/StackTraceElement;", sites, newElement)
}

// FillStackElement makes a StackTraceElement describe a site.
func FillStackElement(t *vm.Thread, element java.Object, site stacks.Site) error {
	defer t.Release(t.Mark())
	m, c := site.Method, site.Method.Class
	for _, part := range [...]struct{ field, text string }{
		{"declaringClass", c.JavaName()}, {"methodName", m.Name}, {"fileName", m.File().SourceFile()},
		{"moduleName", c.Module.Name}, {"moduleVersion", c.Module.Version},
	} {
		if part.text == "" {
			continue
		}
		s, err := alloc.Intern(t, part.text)
		if err != nil {
			return err
		}
		objects.Set(t, element, part.field, s.Value())
	}
	if !c.Loader.Object.IsNull() {
		objects.Set(t, element, "classLoaderName", objects.Get(t, c.Loader.Object, "name"))
	}
	objects.Set(t, element, "declaringClassObject", c.Mirror().Value())
	objects.Set(t, element, "lineNumber", java.Int(int32(m.Line(site.PC))))
	return nil
}
