// The JDK's own C draws, filters and codes images. Text depends on the machine's fonts: see testdata/apps/java2d.
import java.awt.*;
import java.awt.color.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.util.Arrays;
import javax.imageio.ImageIO;

public class Main extends Check {
    static int digest(BufferedImage image) {
        return Arrays.hashCode(image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth()));
    }

    static BufferedImage drawing(int size, int type) {
        var image = new BufferedImage(size, size, type);
        Graphics2D g = image.createGraphics();
        g.setColor(Color.ORANGE);
        g.fillRect(0, 0, size, size);
        g.setColor(Color.BLUE);
        g.drawLine(0, 3, size, size - 5);
        g.copyArea(0, 0, 6, 6, 9, 12);
        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        g.setColor(new Color(0x80008040, true));
        g.shear(0.25, 0);
        g.fill(new Ellipse2D.Double(2.5, 2.5, 14, 11));
        return image;
    }

    static boolean near(int a, int b) {
        for (int shift = 0; shift < 24; shift += 8)
            if (Math.abs((a >> shift & 255) - (b >> shift & 255)) > 6) return false;
        return true;
    }

    public static void main(String[] args) throws Exception {
        // C gets a copy of a small array, and a large one in place.
        BufferedImage small = drawing(24, BufferedImage.TYPE_INT_ARGB), large = drawing(64, BufferedImage.TYPE_3BYTE_BGR);
        p("drawn", digest(small), digest(large));
        t("scaled", () -> {
            var scale = AffineTransform.getScaleInstance(0.5, 0.5);
            return digest(new AffineTransformOp(scale, AffineTransformOp.TYPE_NEAREST_NEIGHBOR).filter(large, null));
        });

        var jpeg = new ByteArrayOutputStream();
        p("written", ImageIO.write(large, "jpeg", jpeg));
        t("read", () -> near(ImageIO.read(new ByteArrayInputStream(jpeg.toByteArray())).getRGB(60, 8), large.getRGB(60, 8)));
        // The library leaves these by longjmp.
        t("damaged", () -> {
            byte[] bytes = jpeg.toByteArray();
            Arrays.fill(bytes, 24, 200, (byte) 0xff);
            return ImageIO.read(new ByteArrayInputStream(bytes));
        });
        t("failing stream", () -> ImageIO.write(large, "jpeg", new javax.imageio.stream.MemoryCacheImageOutputStream(jpeg) {
            @Override
            public void write(byte[] bytes, int from, int length) { throw new IllegalStateException(); }
        }));

        float[] linear = ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB).fromRGB(new float[] {0.5f, 1, 0});
        p("linear", Math.round(linear[0] * 100), Math.round(linear[1] * 100), Math.round(linear[2] * 100));
        t("profile", () -> ICC_Profile.getInstance(ICC_Profile.getInstance(ColorSpace.CS_GRAY).getData()).getNumComponents());
        t("no profile", () -> ICC_Profile.getInstance(new byte[200]));
        t("window", () -> new Frame());
    }
}
