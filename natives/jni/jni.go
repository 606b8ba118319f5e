// Package jni lets Java code load shared libraries, and call them through the Java
// Native Interface or java.lang.foreign. Java2D needs it too. It needs no cgo, but a
// program that imports it is linked dynamically against glibc.
//
//	vm, err := engine.New(engine.Config{ClassPath: ..., JNI: jni.Linker})
//
// It works on linux/amd64. Elsewhere System.loadLibrary throws UnsatisfiedLinkError.
package jni

import "github.com/tosvm/tosvm/natives/internal/registry"

// Linker is the value for engine.Config.JNI.
var Linker registry.Linker = linker{}

type linker struct{}
