// Package futex lets OS threads sleep on a word of memory, and wake each other.
//
// Java threads wait here and not on channels: between goroutines that are locked to OS threads, a channel takes
// six times as long. An [Event] is the permit behind parking, sleeping and waiting. spin.go has
// what a thread does before it sleeps.
package futex
