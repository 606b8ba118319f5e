package classes

import (
	"maps"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Loader is a class loader's namespace. Its maps are guarded by the registry's lock.
type Loader struct {
	Object   java.Object // null for the boot loader
	Unnamed  *Module
	Registry *Registry
	Arena    *heap.Arena

	platform   bool
	reflective bool              // it holds an accessor that reflection generated
	classes    map[string]*Class // those it defined and those it initiated
	packages   map[string]*modulePackage
	admitted   map[*Class][]java.Object // the protection domains that may use each class
}

const builtInLoaders = "jdk/internal/loader/ClassLoaders$"

// IsBuiltInLoader reports whether a class is that of one of the JDK's own three loaders, which never die.
func IsBuiltInLoader(c *Class) bool {
	return c.Loader == c.Registry.Boot && strings.HasPrefix(c.Name, builtInLoaders)
}

// NewLoader makes the namespace of a java.lang.ClassLoader, whose classes lie in an arena.
func (r *Registry) NewLoader(object java.Object, arena *heap.Arena) (l *Loader, err error) {
	l = r.newLoader(arena)
	if c := r.ClassAt(r.Heap.Class(object.Ref())); c.Loader == r.Boot {
		l.platform = c.Name == builtInLoaders+"PlatformClassLoader"
		l.reflective = c.Name == "jdk/internal/reflect/DelegatingClassLoader"
	}
	l.Object, err = r.keepIn(arena, object)
	return l, err
}

func (r *Registry) newLoader(arena *heap.Arena) *Loader {
	l := &Loader{
		Registry: r, Arena: arena,
		classes:  map[string]*Class{},
		packages: map[string]*modulePackage{},
		admitted: map[*Class][]java.Object{},
	}
	l.Unnamed = &Module{Loader: l}
	return l
}

// Register gives the loader a number other than 0, for its object to hold.
func (l *Loader) Register() uint32 { return l.Registry.loaders.Add(l) }

// LoaderAt returns the loader with a number.
func (r *Registry) LoaderAt(number uint32) *Loader { return r.loaders.Get(number) }

// IsSystem reports whether the loader is the boot or the platform loader, or one that reflection made.
func (l *Loader) IsSystem() bool { return l == l.Registry.Boot || l.platform || l.reflective }

// Loaded returns the class that the loader has defined or initiated under a name, or nil.
func (l *Loader) Loaded(name string) *Class {
	l.Registry.mu.Lock()
	defer l.Registry.mu.Unlock()
	return l.classes[name]
}

// Classes returns the classes that the loader has defined or initiated.
func (l *Loader) Classes() []*Class {
	l.Registry.mu.Lock()
	defer l.Registry.mu.Unlock()
	return slices.Collect(maps.Values(l.classes))
}

// BootPackages returns the packages in which the boot loader has found a class, with where that was.
// One that came from nowhere, such as a proxy's, is left out.
func (r *Registry) BootPackages() map[string]string {
	packages := map[string]string{}
	for _, c := range r.Boot.Classes() {
		if c.Module.Location != "" {
			packages[c.Package()] = c.Module.Location
		} else if !c.Trusted {
			packages[c.Package()] = c.Source
		}
	}
	return packages
}

// Initiate records the loader as an initiating loader of a class, and returns the class listed under that name.
func (l *Loader) Initiate(c *Class) (*Class, error) {
	l.Registry.mu.Lock()
	defer l.Registry.mu.Unlock()
	return l.record(c)
}

// record lists a class unless its name is taken, and returns the class listed. The registry's lock is held.
func (l *Loader) record(c *Class) (*Class, error) {
	if old := l.classes[c.Name]; old != nil {
		return old, nil
	}
	for _, k := range l.Registry.constraints[c.Name] {
		if k.loaders[l] {
			if k.class != nil && k.class != c {
				return nil, java.Errorf(java.LinkageError,
					"loader constraint violation: a loader wants to load class %s, "+
						"and a different class with the same name was previously loaded by another", c)
			}
			k.class = c
		}
	}
	l.classes[c.Name] = c
	l.Registry.Heap.Retain(l.Arena, c.Arena)
	return c, nil
}

// Admits reports whether a protection domain has had a class from the loader. No object may move meanwhile.
func (l *Loader) Admits(c *Class, domain java.Object) bool {
	l.Registry.mu.Lock()
	defer l.Registry.mu.Unlock()
	return slices.ContainsFunc(l.admitted[c], domain.Same)
}

// Admit records that a protection domain has had a class from the loader.
func (l *Loader) Admit(c *Class, domain java.Object) {
	l.Registry.mu.Lock()
	defer l.Registry.mu.Unlock()
	l.admitted[c] = append(l.admitted[c], domain)
}
