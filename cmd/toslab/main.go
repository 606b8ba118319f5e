// Command toslab compares the ways in which tosvm can dispatch instructions: see toslab --help.
package main

import "github.com/tosvm/tosvm/bench"

func main() { bench.Main() }
