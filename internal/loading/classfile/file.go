// Package classfile reads and writes Java class files.
//
// [Parse] finds the structure of a trusted class and little else: the constant
// [Pool] is a table of offsets, and [Attributes] are searched when asked for.
// [ParseChecked] adds the format checks that an untrusted class must pass
// before the verifier sees it. A [Builder] writes classes.
//
// Every name and descriptor is modified UTF-8 and aliases the parsed bytes, so
// the caller must never change those. No accessor panics: on a constant of the
// wrong kind or a malformed attribute it returns zero values. A File is safe
// for concurrent use.
package classfile

import "fmt"

// The first major version of each Java release that changed the format.
const (
	Java1  = 45
	Java5  = 49
	Java6  = 50
	Java7  = 51
	Java8  = 52
	Java9  = 53
	Java11 = 55
	Java12 = 56
	Java16 = 60
	Java17 = 61
)

// Names with a meaning of their own.
const (
	ObjectName      = "java/lang/Object"
	ConstructorName = "<init>"
	InitializerName = "<clinit>"
)

const magic = 0xCAFEBABE

// File is a parsed class file. Super is empty for java/lang/Object.
type File struct {
	Minor, Major    uint16
	Pool            Pool
	Flags           Flags
	ThisIndex       uint16
	Name, Super     string
	Interfaces      []string
	Fields, Methods []Member
	Attributes      Attributes

	bootstraps [][]byte // the entries of the BootstrapMethods attribute
}

// Bytes returns the whole file.
func (f *File) Bytes() []byte { return f.Pool.data }

// Member is a field or a method.
type Member struct {
	Flags            Flags
	Name, Descriptor string
	Attributes       Attributes
}

// Flags are the access flags of a class, field or method.
type Flags uint16

// Some bits mean one thing on a method and another on a class or field.
const (
	Public       Flags = 0x0001
	Private      Flags = 0x0002
	Protected    Flags = 0x0004
	Static       Flags = 0x0008
	Final        Flags = 0x0010
	Synchronized Flags = 0x0020
	Super        Flags = 0x0020
	Volatile     Flags = 0x0040
	Bridge       Flags = 0x0040
	Transient    Flags = 0x0080
	Varargs      Flags = 0x0080
	Native       Flags = 0x0100
	Interface    Flags = 0x0200
	Abstract     Flags = 0x0400
	Strict       Flags = 0x0800
	Synthetic    Flags = 0x1000
	Annotation   Flags = 0x2000
	Enum         Flags = 0x4000
	Module       Flags = 0x8000
)

// Has reports whether any of the given flags is set.
func (f Flags) Has(some Flags) bool { return f&some != 0 }

// The Java exceptions that an [Error] can stand for.
const (
	ClassFormatError             = "java/lang/ClassFormatError"
	UnsupportedClassVersionError = "java/lang/UnsupportedClassVersionError"
	NoClassDefFoundError         = "java/lang/NoClassDefFoundError"
)

// Error says why a class file was refused, and which exception reports that.
type Error struct{ Class, Message string }

func (e *Error) Error() string { return e.Class + ": " + e.Message }

func formatError(format string, args ...any) *Error {
	return &Error{ClassFormatError, fmt.Sprintf(format, args...)}
}
