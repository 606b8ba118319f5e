package build

import (
	"slices"

	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/jit/internal/abi"
	"github.com/tosvm/tosvm/jit/internal/ssa"
)

// forward builds a method handle's invokeBasic or linkTo method. For a constant handle it calls the target.
func (c call) forward() {
	b := c.b
	form, entry, target, known := b.f.VM.HandleOffsets()
	name := c.method.Name
	member := c.args[len(c.args)-1]
	selects := name != "invokeBasic" && name != "linkToStatic" && name != "linkToSpecial"
	if !known || selects && !member.IsConst() {
		c.direct()
		return
	}
	if name == "invokeBasic" {
		member = c.handlePart(c.handlePart(c.args[0], form), entry)
	} else {
		c.members = append([]*ssa.Value{member}, c.members...)
		c.args = c.args[:len(c.args)-1]
		goesOn := name == "linkToStatic" || b.nullCheck(c.args[0])
		if !goesOn {
			return
		}
	}
	if !member.IsConst() || member.K == 0 {
		address := b.add(ssa.LoadRaw, ssa.Long, member, b.f.Long(int64(target)))
		address.MemType = ssa.Int64
		c.remember(c.through(address), forwarded)
		return
	}
	c.method = abi.MethodAt(uint64(b.f.ReadConst(member, int64(target), ssa.Int64)))
	c.args = c.typedArguments()
	switch virtual := name == "linkToVirtual" || name == "linkToInterface"; {
	case virtual && c.method.VIndex >= 0:
		c.virtual(false)
	case virtual && c.method.Class.IsInterface():
		c.selector = c.method.Class.Selector(c.method)
		c.virtual(false)
	case c.method.Body().Result != c.result:
		c.direct()
	default:
		c.known()
	}
}

// memberOf returns the member from which a forwarded call has read its method.
func memberOf(method *ssa.Value) *ssa.Value { return method.Args[0].Resolved() }

// constantForward returns what builds a forwarded call whose handle or member has become a constant, or nil.
func (c call) constantForward() func() {
	var decides *ssa.Value
	if c.method.Name == "invokeBasic" {
		decides = c.args[0]
	} else { // a static target may have no arguments
		decides = c.members[0]
		c.args = append(slices.Clip(c.args), decides)
		c.members = c.members[1:]
	}
	if !decides.IsConst() || decides.K == 0 {
		return nil
	}
	return c.forward
}

// handlePart reads a handle's form, or a form's entry. One that is replaced still does the same.
func (c call) handlePart(object *ssa.Value, offset uintptr) *ssa.Value {
	b := c.b
	if object.IsConst() && object.K != 0 && b.f.Folds {
		part := b.f.ReadConstObject(object, int64(offset))
		if part != nil && part.K != 0 {
			return part
		}
	}
	part := b.add(ssa.LoadRaw, ssa.Ref, object, b.f.Long(int64(offset)))
	part.MemType = ssa.Int32
	part.Type.NonNull = true
	return part
}

// typedArguments gives types to the references that a method handle passes, since it checks their types
// by other means than a cast.
func (c call) typedArguments() []*ssa.Value {
	b := c.b
	args := slices.Clone(c.args)
	m := c.method
	descriptors := slices.Collect(classfile.Parameters(m.Descriptor))
	for i, arg := range args {
		if arg.Kind != ssa.Ref {
			continue
		}
		class := m.Class
		if at := i - (len(args) - len(descriptors)); at >= 0 && descriptors[at] == "Ljava/lang/Object;" {
			continue
		} else if at >= 0 {
			class = classNamed(m.Class, descriptors[at])
		}
		if class != nil && class.Element().IsInterface() {
			continue
		}
		args[i] = b.types.pi(arg, ssa.Type{Class: class, NonNull: i == 0 && !m.IsStatic()}, b.anchor())
	}
	return args
}
