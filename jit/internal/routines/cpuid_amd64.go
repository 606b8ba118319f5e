package routines

// extendedFeatures returns what CPUID's leaf 7 says, or zeros if there is none.
func extendedFeatures() (ebx, ecx uint32)
