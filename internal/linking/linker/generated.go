package linker

import (
	"strconv"
	"strings"

	"github.com/tosvm/tosvm/internal/linking/classes"
	"github.com/tosvm/tosvm/internal/linking/spin"
	"github.com/tosvm/tosvm/internal/loading/classfile"
	"github.com/tosvm/tosvm/internal/loading/loaders"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
)

// spinSite links a lambda, a concatenation or a record's toString through a class of the VM's making.
// It returns nil for a site that must take the library's route.
func spinSite(t *vm.Thread, host *classes.Version, index uint16) (*classes.Method, error) {
	name := strings.ReplaceAll(host.Name, "+", "_") + "$$Lambda"
	if t.VM.Release.NumbersLambdas {
		name += "$" + strconv.Itoa(t.VM.NextLambdaNumber())
	}
	site, ok := spin.Link(host.File, host.File.Name, index, name)
	if !ok {
		return nil, nil
	}
	if site.Lambda && !host.Trusted {
		if ok, err := admitLambda(t, host, index, site); !ok {
			return nil, err
		}
	}
	nest, err := NestHost(t, host.Class)
	if err != nil {
		return nil, err
	}
	c, err := loaders.Define(t, loaders.Definition{
		Loader: host.Loader, Bytes: site.Class, Source: host.JavaName(), Domain: host.Domain,
		Hidden: true, NestHost: nest, Host: host.Class,
	})
	if err != nil {
		return nil, leaveToLibrary(t, err)
	}
	if err := loaders.LinkClass(t, c); err != nil {
		return nil, leaveToLibrary(t, err)
	}
	if err := loaders.InitializeInterfaces(t, c); err != nil {
		return nil, lambdaFailure(t, err)
	}
	_, _, descriptor := host.File.Pool.Dynamic(index)
	return c.Method(site.Method, descriptor), loaders.Initialize(t, c)
}

// admitLambda makes the checks that spin leaves to the VM.
func admitLambda(t *vm.Thread, host *classes.Version, index uint16, site spin.Site) (bool, error) {
	r, err := resolveMember(t, host, site.Target)
	if err != nil || r.Class == nil {
		return false, leaveToLibrary(t, err)
	}
	target := r.Method
	if target.Flags.Has(classfile.Protected) && !host.SamePackage(target.Class) ||
		target.IsStatic() != (site.Kind == classfile.RefInvokeStatic) {
		return false, nil
	}
	_, _, descriptor := host.File.Pool.Dynamic(index)
	if _, err := typeMirror(t, host.Class, classfile.Result(descriptor)); err != nil {
		return false, leaveToLibrary(t, err)
	}
	for _, assumed := range site.Assumes {
		from, err := loaders.Resolve(t, host.Loader, assumed.From)
		if err != nil {
			return false, leaveToLibrary(t, err)
		}
		to, err := loaders.Resolve(t, host.Loader, assumed.To)
		if err != nil || from.Is(to) != assumed.Assignable {
			return false, leaveToLibrary(t, err)
		}
	}
	return true, nil
}

// lambdaFailure is what LambdaMetafactory makes of the failure of an interface's initialiser.
func lambdaFailure(t *vm.Thread, failure error) error {
	cause, err := exceptions.Catch(t, failure)
	if err != nil {
		return err
	}
	wrapper, err := loaders.Construct(t, "java/lang/InternalError", "(Ljava/lang/Throwable;)V", cause.Value())
	if err != nil {
		return err
	}
	return t.Throw(wrapper)
}

// leaveToLibrary drops a LinkageError, which the library will meet again and report in its own way.
func leaveToLibrary(t *vm.Thread, err error) error {
	if exceptions.Threw(t, err, java.LinkageError) {
		t.Pending = 0
		return nil
	}
	return err
}
