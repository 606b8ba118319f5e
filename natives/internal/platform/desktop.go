package platform

import (
	"strings"

	"github.com/tosvm/tosvm/natives/internal/platform/posix"
	"github.com/tosvm/tosvm/natives/internal/registry"
)

// plainDesktopClasses work in Java alone once they are initialised: values, and images in memory.
// This is for a VM that cannot load the JDK's C libraries, where the other natives throw UnsatisfiedLinkError.
const plainDesktopClasses = `java/awt/Dimension java/awt/Font java/awt/Insets java/awt/Toolkit
	java/awt/event/InputEvent java/awt/event/KeyEvent java/awt/AWTEvent sun/java2d/Disposer
	java/awt/image/BufferedImage java/awt/image/ColorModel java/awt/image/IndexColorModel java/awt/image/Kernel
	java/awt/image/Raster java/awt/image/SampleModel java/awt/image/SinglePixelPackedSampleModel
	sun/awt/image/ByteComponentRaster sun/awt/image/BytePackedRaster
	sun/awt/image/IntegerComponentRaster sun/awt/image/ShortComponentRaster`

func registerDesktop(table *registry.Table) {
	for class := range strings.FieldsSeq(plainDesktopClasses) {
		table.Class(class, func() registry.Methods { return registry.Methods{"initIDs": posix.NoSetUp} })
	}
}
