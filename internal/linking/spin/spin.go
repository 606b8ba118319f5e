// Package spin makes the small classes through which the VM links lambdas, string concatenation
// and the toString of records, without the start-up cost of java.lang.invoke.
//
// [Link] is a pure function from a class file to a [Site]. It declines whatever is
// unusual or invalid, and the VM then takes the library's route, which also throws
// the right errors. It cannot load classes, so it leaves two checks to the VM:
// [Site.Target] and [Site.Assumes].
//
// The generated code has no branches, and is type-safe whatever the host claims.
package spin

import "github.com/tosvm/tosvm/internal/loading/classfile"

// Site is a linked call site. The VM defines Class as a hidden nestmate of the
// host that is exempt from access checks, initialises it, and calls its static
// Method, which has the call site's descriptor.
type Site struct {
	Class  []byte
	Method string
	// Lambda is false for a concatenation, whose code names only the host and classes of java.lang.
	Lambda bool

	// Target is the host's constant for the method that a lambda calls, and Kind says
	// how. Unless it trusts the host, the VM must resolve Target with the host's
	// rights, and drop the site if that fails or finds a protected member of another package.
	Target uint16
	Kind   classfile.RefKind
	// Assumes lists what a valid lambda's types satisfy. If one does not hold, the
	// site throws ClassCastException where the library would have refused to link it.
	Assumes []Assumption
}

// Assumption says whether one class is assignable to another. Both are named as in a Class constant.
type Assumption struct {
	From, To   string
	Assignable bool
}

const (
	object       = "Ljava/lang/Object;"
	javaString   = "Ljava/lang/String;"
	methodType   = "Ljava/lang/invoke/MethodType;"
	methodHandle = "Ljava/lang/invoke/MethodHandle;"

	// Every bootstrap method's descriptor starts and ends alike.
	bootstrapStart = "(Ljava/lang/invoke/MethodHandles$Lookup;" + javaString + methodType
	bootstrapEnd   = ")Ljava/lang/invoke/CallSite;"

	lambdaFactory = "java/lang/invoke/LambdaMetafactory"
	concatFactory = "java/lang/invoke/StringConcatFactory"

	classFlags = classfile.Final | classfile.Super | classfile.Synthetic
	entryFlags = classfile.Private | classfile.Static | classfile.Synthetic
)

// Link makes a class named className for the host's InvokeDynamic constant indy.
// That class refers to the host as hostName.
func Link(host *classfile.File, hostName string, indy uint16, className string) (Site, bool) {
	pool := &host.Pool
	if pool.Tag(indy) != classfile.TagInvokeDynamic {
		return Site{}, false
	}
	bootstrap, name, descriptor := pool.Dynamic(indy)
	handle, indexes := host.Bootstrap(bootstrap)
	kind, member := pool.MethodHandle(handle)
	if kind != classfile.RefInvokeStatic || pool.Tag(member) != classfile.TagMethodref {
		return Site{}, false
	}
	factory, factoryMethod, factoryDescriptor := pool.Member(member)
	args := &arguments{pool: pool, rest: indexes}

	type method struct{ class, name, descriptor string }
	switch (method{pool.ClassName(factory), factoryMethod, factoryDescriptor}) {
	case method{lambdaFactory, "metafactory", bootstrapStart + methodType + methodHandle + methodType + bootstrapEnd}:
		return newLambda(host, hostName, className, name, descriptor, args).link(args)
	case method{lambdaFactory, "altMetafactory", bootstrapStart + "[" + object + bootstrapEnd}:
		l := newLambda(host, hostName, className, name, descriptor, args)
		l.readOptions(args)
		return l.link(args)
	case method{concatFactory, "makeConcatWithConstants", bootstrapStart + javaString + "[" + object + bootstrapEnd}:
		return linkConcat(className, parseSignature(descriptor), args.text(), args)
	case method{concatFactory, "makeConcat", bootstrapStart + bootstrapEnd}:
		site := parseSignature(descriptor)
		return linkConcat(className, site, plainRecipe(site), args)
	case method{objectMethods, "bootstrap", objectMethodsDescriptor}:
		if name == "toString" {
			return linkRecordText(host, hostName, className, descriptor, args)
		}
	}
	return Site{}, false
}

// arguments reads a bootstrap method's static arguments, and remembers a mismatch.
type arguments struct {
	pool *classfile.Pool
	rest []uint16
	bad  bool
}

func (a *arguments) next(tag classfile.Tag) uint16 {
	if len(a.rest) == 0 || a.pool.Tag(a.rest[0]) != tag {
		a.bad = true
		return 0
	}
	i := a.rest[0]
	a.rest = a.rest[1:]
	return i
}

// exact reports whether all arguments were read, each as what it is.
func (a *arguments) exact() bool { return !a.bad && len(a.rest) == 0 }

func (a *arguments) text() string    { return a.pool.StringValue(a.next(classfile.TagString)) }
func (a *arguments) class() string   { return a.pool.ClassName(a.next(classfile.TagClass)) }
func (a *arguments) integer() uint64 { return a.pool.Bits(a.next(classfile.TagInteger)) }

func (a *arguments) signature() signature {
	return parseSignature(a.pool.MethodType(a.next(classfile.TagMethodType)))
}
