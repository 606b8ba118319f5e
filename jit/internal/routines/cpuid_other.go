//go:build !amd64

package routines

func extendedFeatures() (ebx, ecx uint32) { return 0, 0 }
