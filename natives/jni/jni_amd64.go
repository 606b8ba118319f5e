package jni

import (
	"github.com/tosvm/tosvm/internal/host"
	"github.com/tosvm/tosvm/natives/jni/internal/link"
)

func (linker) Extend(own host.Natives) host.Natives { return link.New(own) }
