package heap

import (
	"math/rand/v2"
	"testing"
)

// TestEachObject walks an eden that has been used before, with buffers that their threads have left at any point.
func TestEachObject(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	w := newWorld(t, 64*mib, 0)
	for range 3 {
		made := map[Ref]bool{}
		for range 5000 {
			r := w.make(w.octets, uint32(random.IntN(1<<random.IntN(11))))
			made[r] = true
			bytes := Elements[byte](w.Memory, r)
			for i := range bytes {
				bytes[i] = 0xff
			}
			if random.IntN(1000) == 0 {
				w.buffer.Retire()
			}
		}
		EachObject(w.Heap, func(r Ref) {
			if !made[r] {
				t.Fatalf("%#x is no object, or was visited twice", r)
			}
			delete(made, r)
		})
		if len(made) > 0 {
			t.Fatalf("%d objects were not visited", len(made))
		}
		w.collect(Young, 0)
	}
}
