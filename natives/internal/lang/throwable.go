package lang

import (
	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/exceptions"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/npe"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/stacks"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

func throwable() registry.Methods {
	return registry.Methods{
		"fillInStackTrace": func(t *vm.Thread, this java.Object, _ int32) (java.Object, error) {
			return this, exceptions.FillInStackTrace(t, this)
		},
	}
}

func (env environment) nullPointerException() registry.Methods {
	return registry.Methods{"getExtendedNPEMessage": env.whatWasNull}
}

func (env environment) whatWasNull(t *vm.Thread, this java.Object) (java.Object, error) {
	backtrace := objects.GetObject(t, this, "backtrace")
	sites := exceptions.Backtrace(t, backtrace)
	detailed := env.Flags.On("ShowCodeDetailsInExceptionMessages")
	if !detailed || len(sites) == 0 || exceptions.ThrownInHidden(t, backtrace) || sites[0].Method.IsNative() {
		return java.Object{}, nil
	}
	m := sites[0].Method
	if message := npe.Message(m.File(), m.Member, sites[0].PC); message != "" {
		return alloc.NewModifiedString(t, message)
	}
	return java.Object{}, nil
}

func stackTraceElement() registry.Methods {
	return registry.Methods{
		"initStackTraceElements": func(t *vm.Thread, elements, throwable java.Object) error {
			return fillElements(t, elements, objects.GetObject(t, throwable, "backtrace"))
		},
		"initStackTraceElement": func(t *vm.Thread, element, frame java.Object) error {
			return exceptions.FillStackElement(t, element,
				stacks.Site{Method: frameMethod(t, frame), PC: int(objects.Get(t, frame, "bci").Int())})
		},
	}
}

func fillElements(t *vm.Thread, elements, backtrace java.Object) error {
	sites := exceptions.Backtrace(t, backtrace)
	if len(sites) != objects.Length(t, elements) {
		return &java.Exception{Class: "java/lang/IndexOutOfBoundsException"}
	}
	for i, site := range sites {
		if err := exceptions.FillStackElement(t, objects.Element(t, elements, i), site); err != nil {
			return err
		}
	}
	return nil
}
