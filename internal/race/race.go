// Package race tells Go's race detector of the orderings that it cannot see.
//
// Threads pass Go pointers to each other through mapped memory: class blocks, the
// interpreter's text, machine code and Java objects. They also synchronise there, by
// Java's monitors and volatiles. The detector watches only Go's own memory, so
// code calls [Publish] before such a store and [Observe] after such a load.
// Where inlining matters, a test of [Enabled] makes the call cost nothing.
package race
