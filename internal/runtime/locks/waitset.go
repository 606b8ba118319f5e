package locks

import (
	"slices"

	"github.com/tosvm/tosvm/internal/runtime/futex"
	"github.com/tosvm/tosvm/internal/runtime/java"
)

// Only a monitor's owner may use its wait set.

// Waiter is a member of a wait set: a platform thread, or a suspended virtual one in a global handle.
type Waiter struct {
	Thread  uint32 // its id, or 0 for a virtual thread
	WakeUp  *futex.Event
	Virtual java.Object
}

// IsVirtual reports whether the waiter is a virtual thread.
func (w Waiter) IsVirtual() bool { return w.Thread == 0 }

// AddWaiter adds to the wait set.
func (m *Monitor) AddWaiter(w Waiter) { m.waiters = append(m.waiters, w) }

// RemoveWaiter takes a waiter that was not notified out of the wait set, and returns it.
func (m *Monitor) RemoveWaiter(is func(Waiter) bool) Waiter {
	defer m.flag(chores) // so that the race detector sees the release
	i := slices.IndexFunc(m.waiters, is)
	if i < 0 {
		return Waiter{}
	}
	w := m.waiters[i]
	m.waiters = slices.Delete(m.waiters, i, i+1)
	return w
}

// Notify takes the oldest waiter, or all, out of the wait set and returns them. They wake at the next Release.
func (m *Monitor) Notify(all bool) []Waiter {
	if m.users.Load() == 0 {
		return nil
	}
	m.flag(chores)
	before := len(m.notified)
	if all || len(m.waiters) <= 1 {
		m.notified = append(m.notified, m.waiters...)
		m.waiters = m.waiters[:0]
	} else {
		m.notified = append(m.notified, m.waiters[0])
		m.waiters = m.waiters[1:]
	}
	return m.notified[before:]
}
