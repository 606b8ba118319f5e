package osthread

import "testing"

func TestRoom(t *testing.T) {
	if got := room(5); got != 5 {
		t.Errorf("room for %d of 5 threads", got)
	}
}

func TestProvide(t *testing.T) {
	needed := ownedByGo() + 5
	if !provide(needed, 0) || ownedByGo() < needed {
		t.Errorf("Go has %d of %d threads", ownedByGo(), needed)
	}
}
