package spin

import (
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/bytecode"
	"github.com/tosvm/tosvm/internal/loading/classfile"
)

const (
	objectMethods = "java/lang/runtime/ObjectMethods"
	javaClass     = "Ljava/lang/Class;"

	objectMethodsDescriptor = "(Ljava/lang/invoke/MethodHandles$Lookup;" + javaString +
		"Ljava/lang/invoke/TypeDescriptor;" + javaClass + javaString + "[" + methodHandle + ")" + object
)

// linkRecordText links the toString of a record, which prints some of the host's own fields.
func linkRecordText(host *classfile.File, hostName, className, descriptor string, args *arguments) (Site, bool) {
	record := args.class()
	names := strings.FieldsFunc(args.text(), func(r rune) bool { return r == ';' })
	if record != host.Name || descriptor != "("+typeOf(record)+")"+javaString || len(names) != len(args.rest) {
		return Site{}, false
	}
	c := code{class: classfile.NewBuilder(classFlags, className, classfile.ObjectName), locals: 1}
	c.constant(c.class.Class(hostName))
	c.virtual(nameOf(javaClass), "getSimpleName", "()"+javaString)
	pieces := []piece{{argumentType: javaString, slot: c.save(javaString)}}
	separator := "["
	for _, name := range names {
		field, t := args.ownField(host)
		if args.bad || c.locals > maxConcatSlots {
			return Site{}, false
		}
		c.load(object, 0)
		c.convert(object, typeOf(hostName)) // a hidden host shares its name with another class
		c.emit(bytecode.Getfield, classfile.Slots(t)-1, c.class.Member(classfile.TagFieldref, hostName, field, t))
		pieces = append(pieces, piece{text: separator + name + "="}, piece{argumentType: t, slot: c.save(t)})
		separator = ", "
	}
	end := piece{text: "]"}
	if len(names) == 0 {
		end.text = "[]"
	}
	c.concatenate(append(pieces, end))
	c.finish(entryFlags, concatName, descriptor)
	class, err := c.class.Bytes()
	return Site{Class: class, Method: concatName}, err == nil && args.exact()
}

// ownField reads a handle that gets an instance field which the host declares.
func (a *arguments) ownField(host *classfile.File) (name, descriptor string) {
	kind, member := a.pool.MethodHandle(a.next(classfile.TagMethodHandle))
	if a.bad || kind != classfile.RefGetField {
		a.bad = true
		return "", ""
	}
	class, name, descriptor := a.pool.Member(member)
	a.bad = a.pool.ClassName(class) != host.Name || !slices.ContainsFunc(host.Fields, func(f classfile.Member) bool {
		return f.Name == name && f.Descriptor == descriptor && !f.Flags.Has(classfile.Static)
	})
	return name, descriptor
}
