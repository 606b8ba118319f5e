package heap

// Pool is a part of the heap, as java.lang.management shows it.
type Pool int

// The pools.
const (
	Eden Pool = iota
	Survivor
	Old
	poolCount
)

// PoolSizes has a number of bytes for each [Pool].
type PoolSizes [poolCount]uintptr

// PoolUsage is [Heap.Usage] for each pool.
func PoolUsage(h *Heap) (used, committed PoolSizes) {
	h.mu.Lock()
	defer h.mu.Unlock()
	used = poolsUsed(h)
	committed[Eden] = max(used[Eden], h.edenLimit-h.eden.start)
	committed[Survivor] = used[Survivor]
	room := h.limit - min(committed[Eden]+committed[Survivor], h.limit)
	committed[Old] = max(used[Old], min(h.fullAt, room))
	return used, committed
}

func poolsUsed(h *Heap) PoolSizes {
	return PoolSizes{Eden: h.eden.used(), Survivor: h.from.used(), Old: h.old.used()}
}

// ResetPeak forgets a pool's peak in Stats.
func ResetPeak(h *Heap, p Pool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stats.Peaks[p] = 0
}

func (s *Stats) notePeaks(used PoolSizes) {
	for p := range used {
		s.Peaks[p] = max(s.Peaks[p], used[p])
	}
}
