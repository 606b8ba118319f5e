package jit

import (
	"cmp"
	"slices"
	"sync"
	"time"
)

// queues holds the methods that wait for a compiler. Each compiler has its own, so that a long optimization
// delays no baseline code.
type queues struct {
	baseline, optimizing queue
	serving              sync.RWMutex // held to read during a compilation in the background: see [Engine.Pause]
}

// queue is the requests for one compiler. A goroutine serves them while there are any.
type queue struct {
	mu               sync.Mutex
	waiting          []request
	running, stopped bool
	done             sync.WaitGroup
}

// request asks for a compilation, and for an optimization says at which pc.
type request struct {
	*method
	pc int
}

// policy returns the index of the request to serve next.
type policy func(waiting []request) int

func oldestFirst([]request) int { return 0 }

// hottestFirst picks the method that has most often been found hot.
func hottestFirst(waiting []request) int {
	byPriority := func(a, b request) int { return cmp.Compare(a.priority.Load(), b.priority.Load()) }
	return slices.Index(waiting, slices.MaxFunc(waiting, byPriority))
}

// request has a method compiled, unless that is under way.
func (e *Engine) request(m *method) {
	if m.requested.CompareAndSwap(false, true) {
		e.submit(&e.queues.baseline, request{method: m}, oldestFirst, func(r request) { e.compile(r.method) })
	}
}

// requestOptimization is request for the optimizing tier.
func (e *Engine) requestOptimization(m *method, pc int) {
	if m.queued.CompareAndSwap(false, true) {
		e.submit(&e.queues.optimizing, request{m, pc}, hottestFirst, func(r request) { e.optimize(r.method, r.pc) })
	}
}

// submit serves a request in the background, or at once if the engine has a threshold, and books the time.
func (e *Engine) submit(q *queue, r request, pick policy, serve func(request)) {
	timed := func(r request) {
		began := time.Now()
		serve(r)
		e.machine.CompileTime.Add(int64(time.Since(began)))
	}
	if e.options.Threshold >= 0 {
		timed(r)
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, r)
	if !q.running && !q.stopped {
		q.running = true
		q.done.Go(func() {
			for next, ok := q.take(pick); ok; next, ok = q.take(pick) {
				e.queues.serving.RLock()
				timed(next)
				e.queues.serving.RUnlock()
			}
		})
	}
}

// take removes a request. Once it has failed, the goroutine that serves the queue must end.
func (q *queue) take(pick policy) (request, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = len(q.waiting) > 0 && !q.stopped
	if !q.running {
		return request{}, false
	}
	i := pick(q.waiting)
	r := q.waiting[i]
	q.waiting = slices.Delete(q.waiting, i, i+1)
	return r, true
}

func (q *queue) stop() {
	q.mu.Lock()
	q.stopped = true
	q.mu.Unlock()
	q.done.Wait()
}

// Stop ends the work in the background.
func (e *Engine) Stop() {
	e.queues.baseline.stop()
	e.queues.optimizing.stop()
}
