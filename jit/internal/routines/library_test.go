package routines

import (
	"testing"

	x "github.com/tosvm/tosvm/jit/internal/amd64"
)

// What the routines compute is tested in package jit, against the methods that they stand for.
func TestEveryRoutineAssemblesOnceAndKeepsToItsRegisters(t *testing.T) {
	memory, err := x.NewMemory(1 << 20)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := memory.Close(); err != nil {
			t.Error(err)
		}
	}()
	library := NewLibrary(memory)
	for id := range count {
		first, err := library.Address(id)
		if err != nil {
			t.Fatal(err)
		}
		if again, err := library.Address(id); again != first {
			t.Errorf("routine %d is at %#x, and then at %#x, %v", id, first, again, err)
		}
	}
}
