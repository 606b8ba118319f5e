//go:build !amd64

package jni

import "github.com/tosvm/tosvm/internal/host"

func (linker) Extend(own host.Natives) host.Natives { return own }
