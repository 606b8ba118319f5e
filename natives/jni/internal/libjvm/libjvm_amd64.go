// Package libjvm puts a stand-in for HotSpot's libjvm.so into the process.
//
// The JDK's libraries name libjvm.so among their dependencies, and so do some others. The dynamic
// linker takes a library that is already loaded under that name, so it never opens HotSpot. The
// stand-in is a symbol table and nothing else (image_amd64.go): each symbol is the address of a function.
package libjvm

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/tosvm/tosvm/natives/jni/internal/cabi"
)

const (
	soname  = "libjvm.so"
	version = "SUNWprivate_1.1" // of all its symbols
)

// Imports lists the functions that a shared library takes from libjvm.so.
func Imports(path string) (names []string, _ error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.ImportedSymbols()
	for _, symbol := range symbols {
		if symbol.Library == soname || strings.HasPrefix(symbol.Name, "JVM_") {
			names = append(names, symbol.Name)
		}
	}
	return names, err
}

// Load loads a libjvm.so that has the functions, for good. There can be one in a process.
func Load(functions map[string]cabi.Address) error {
	// The descriptor stays open: the linker knows the library by its path, which no other file may come to have.
	file, err := unix.MemfdCreate(soname, unix.MFD_CLOEXEC)
	if err != nil {
		return os.NewSyscallError("memfd_create", err)
	}
	if _, err := unix.Write(file, image(functions)); err != nil {
		return errors.Join(os.NewSyscallError("write", err), unix.Close(file))
	}
	runtime.LockOSThread() // an error's text belongs to the thread
	defer runtime.UnlockOSThread()
	own, err := purego.Dlopen(fmt.Sprint("/proc/self/fd/", file), purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return errors.Join(err, unix.Close(file))
	}
	const onlyIfLoaded = 4 // RTLD_NOLOAD
	if named, _ := purego.Dlopen(soname, purego.RTLD_NOW|onlyIfLoaded); named != own {
		return errors.New("the process has another " + soname)
	}
	for name, function := range functions {
		if found, _ := purego.Dlsym(own, name); cabi.Address(found) != function {
			return errors.New("glibc before 2.28 misplaces absolute symbols")
		}
	}
	return nil
}
