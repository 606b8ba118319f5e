package platform

import (
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

type imageBuffer struct{ javaHome string }

func (b imageBuffer) methods() registry.Methods { return registry.Methods{"getNativeMap": b.nativeMap} }

// nativeMap shares the VM's mapping of its own image. Given null, the library maps a file itself.
func (b imageBuffer) nativeMap(t *vm.Thread, name java.Object) (java.Object, error) {
	path, err := posix.Encode(t, name)
	if err != nil || path != t.VM.JDK.Modules() && path != b.javaHome+"/lib/modules" {
		return java.Object{}, err
	}
	image := t.VM.Image.Bytes()
	return posix.NewDirectBuffer(t, posix.AddressOf(image), int64(len(image)))
}
