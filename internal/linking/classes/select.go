package classes

import (
	"strings"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/memory/heap"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Select returns the method that runs when m is called on an instance of a class (JVMS 5.4.6).
func (c *Class) Select(m *Method) (*Method, error) {
	switch {
	case m.VIndex >= 0:
		return c.VTable[m.VIndex], nil
	case m.Flags.Has(classfile.Private|classfile.Static) || !m.Class.IsInterface():
		return m, nil
	}
	for class := c; class != nil; class = class.Super {
		own := class.Method(m.Name, m.Descriptor)
		if own != nil && !own.Flags.Has(classfile.Private|classfile.Static) {
			if !own.Flags.Has(classfile.Public) {
				return nil, java.Errorf(java.IllegalAccessError, "'%s'", own.Signature())
			}
			return own, c.Registry.Constrain(own.Class, m.Class, m.Member)
		}
	}
	return c.selectDefault(m)
}

func (c *Class) selectDefault(m *Method) (*Method, error) {
	switch concrete, _ := c.mostSpecific(m.Name, m.Descriptor); len(concrete) {
	case 0:
		return nil, AbstractMethod(c, m)
	case 1:
		return concrete[0], c.Registry.Constrain(concrete[0].Class, m.Class, m.Member)
	default:
		var names []string
		for _, other := range concrete {
			names = append(names, other.Class.Name+"."+other.Name)
		}
		return nil, java.Errorf(java.IncompatibleClassChangeError,
			"Conflicting default methods: %s", strings.Join(names, " "))
	}
}

// AbstractMethod returns the AbstractMethodError for a call of a method on an instance of a class.
func AbstractMethod(receiver *Class, m *Method) error {
	kind := "abstract class"
	if m.Class.IsInterface() {
		kind = "interface"
	}
	return java.Errorf("java/lang/AbstractMethodError",
		"Receiver class %s does not define or inherit an implementation of the resolved method 'abstract %s' of %s %s.",
		receiver, java.Signature("", m.Name, m.Descriptor), kind, m.Class)
}

// SelectSpecial returns the method that invokespecial runs for m, named through via in the class from.
func SelectSpecial(from, via *Class, m *Method) (*Method, error) {
	if m.Name == "<init>" {
		return m, nil
	}
	if !via.IsInterface() && from != via && from.Is(via) && from.SiteHost == nil {
		via = from.Super
		m = via.FindMethod(m.Name, m.Descriptor)
	}
	if m.Class != via && m.Class.IsInterface() {
		return via.selectDefault(m)
	}
	return m, nil
}

// Selector is a method as it is named through one interface.
type Selector struct {
	Key       heap.Key
	Interface *Class
	Call
}

// Call is what an invokeinterface, or an invokespecial in an interface, asks for.
type Call struct {
	Method *Method
	// Special marks an invokespecial in the interface's own code, which no override can answer.
	Special bool
}

// Selector returns the selector of a method named through this class.
func (c *Class) Selector(m *Method) *Selector { return c.SelectorFor(Call{Method: m}) }

// SelectorFor is Selector for any call.
func (c *Class) SelectorFor(what Call) *Selector {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.selectors[what] == nil {
		if c.selectors == nil {
			c.selectors = map[Call]*Selector{}
		}
		c.selectors[what] = &Selector{c.Registry.Heap.NewKey(c.Arena), c, what}
	}
	return c.selectors[what]
}

// OwnSelector returns the selector of an interface's method, as it is named through that interface.
func (m *Method) OwnSelector() *Selector {
	cached := &m.Body().selector
	if cached.Load() == nil {
		cached.Store(m.Class.Selector(m))
	}
	return cached.Load()
}

// For returns the method that the selector picks for an instance of a class.
func (s *Selector) For(c *Class) (*Method, error) {
	switch implements := c.Is(s.Interface); {
	case implements && s.Special:
		return s.Method.Current(), nil
	case implements:
		m, err := c.Select(s.Method)
		if err != nil {
			return nil, err
		}
		return m.Current(), nil
	case s.Special:
		return nil, java.Errorf(java.IllegalAccessError,
			"Receiver class %s must be the current class or a subtype of interface %s", c, s.Interface)
	}
	return nil, java.Errorf(java.IncompatibleClassChangeError,
		"Class %s does not implement the requested interface %s", c, s.Interface)
}
