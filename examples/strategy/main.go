// Command strategy is toslab with one more engine, ints: a dispatch loop for integer and
// array code. It is a module of its own, and uses only what tosvm exports.
package main

import "github.com/tosvm/tosvm/bench"

func main() { bench.Main(ints{}) }
