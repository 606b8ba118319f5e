// Package platform holds the natives that reach the operating system: files,
// channels, sockets, processes and compression. Each of the library's packages has
// a package below this one, and package posix holds what they share.
package platform

import (
	"github.com/tosvm/tosvm/natives/internal/platform/javaio"
	"github.com/tosvm/tosvm/natives/internal/platform/javanet"
	"github.com/tosvm/tosvm/natives/internal/platform/jdktools"
	"github.com/tosvm/tosvm/natives/internal/platform/management"
	"github.com/tosvm/tosvm/natives/internal/platform/nioch"
	"github.com/tosvm/tosvm/natives/internal/platform/niofs"
	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/platform/process"
	"github.com/tosvm/tosvm/natives/internal/platform/zip"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// Register adds the package's natives to the table of one VM.
func Register(table *registry.Table, h *registry.Host) {
	system := posix.New(h)
	table.OnClose(system.Release)
	javaio.Register(table, system)
	niofs.Register(table, system)
	nioch.Register(table, system, javanet.Register(table, system))
	process.Register(table, system, h)
	table.Class("java/util/prefs/FileSystemPreferences", preferences{system}.methods)
	management.Register(table, h, system)
	jdktools.Register(table, h, system)
	zip.Register(table)
	registerDesktop(table)
	table.Class("com/sun/security/auth/module/UnixSystem", unixSystem)
	table.Class("java/lang/StrictMath", strictMath)
	table.Class("java/util/TimeZone", timeZone)
	table.Class("jdk/internal/jimage/NativeImageBuffer", imageBuffer{h.Home}.methods)
}
