// Package heap is the Java heap: raw memory, its layout and its collector.
//
// One reservation holds everything that running code addresses, so one base reaches it all:
//
//	cards | null zone | metadata | roots | old | eden | survivors
//	      ^ base
//
// [Memory] is that base, with the accessors that the engines inline. An object lies at base + 8 x [Ref] and starts
// with a [ClassWord], the offset of its class's [Block], and a lock word. A [Root] holds a reference at a fixed
// address: a static field, a resolved constant or a global handle.
//
// [Heap] allocates and collects. It knows nothing of threads: its caller brings them to a safepoint and names their
// roots. Every reference store is followed by a card mark, [Memory.MarkCard]. A Ref that no root holds is stale
// after any collection. A young collection copies (young.go, scavenger.go), on several threads if there is much to
// copy (helpers.go). A full one marks (mark.go), frees each [Arena] whose classes are unreachable, and slides what
// lives together (compact.go). sizing.go decides how much memory is used between collections.
package heap
