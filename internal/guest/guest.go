// Package guest wraps a thread for package strategy, whose users can neither make nor open one.
package guest

import "github.com/tosvm/tosvm/internal/vm"

// Thread holds a thread.
type Thread struct{ thread *vm.Thread }

// Wrap returns the holder of a thread.
func Wrap(t *vm.Thread) Thread { return Thread{t} }

// Of returns the thread that is held.
func Of(t Thread) *vm.Thread { return t.thread }
