// Package classes is the runtime's model of classes: [Class], [Method], [Field], [Loader] and [Module], held by the
// [Registry] of one VM. It answers all that needs no thread. Package loaders drives a class through these steps:
//
//   - [Derive] makes it from a class file, and [Class.Inherit] gives it its supertypes (derive.go).
//   - [Class.LayOut] places its fields (layout.go) and builds its vtable (vtable.go).
//   - [Registry.Add] lists it, under the loader constraints (constraints.go).
//   - Its [Lifecycle] says when it has been linked and initialised.
//   - [Registry.ForgetUnloaded] drops it once a collection has found it dead (unload.go).
//   - [Class.Redefine] gives it another [Version] (version.go).
//
// Package linker finds members with lookup.go, and keeps each [Resolution] here. A call selects its method with
// select.go. Each engine keeps a [Record] of a method, and machine.go has the offsets that machine code reads.
package classes
