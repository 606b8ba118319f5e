import static java.awt.RenderingHints.*;

import java.awt.*;
import java.awt.color.*;
import java.awt.font.*;
import java.awt.geom.*;
import java.awt.image.*;
import java.io.*;
import java.text.AttributedString;
import java.util.*;
import java.util.List;
import java.util.concurrent.*;
import javax.imageio.*;

public class Driver {
    static final String[] TEXTS = {"Waffle office AVA", "Žluťoučký kůň", "שלום עולם", "مرحبا بالعالم", "e\u0301 ∑ 😀"};
    static final FontRenderContext FRACTIONAL = new FontRenderContext(null, true, true);

    static void print(String label, Object... values) { System.out.println(label + ": " + Arrays.toString(values)); }

    static String digest(BufferedImage image) {
        int[] pixels = image.getRGB(0, 0, image.getWidth(), image.getHeight(), null, 0, image.getWidth());
        return Integer.toHexString(Arrays.hashCode(pixels));
    }

    static void measure() throws Exception {
        GraphicsEnvironment environment = GraphicsEnvironment.getLocalGraphicsEnvironment();
        print("families", (Object[]) environment.getAvailableFontFamilyNames());
        Graphics2D g = new BufferedImage(1, 1, BufferedImage.TYPE_INT_RGB).createGraphics();
        Font fromStream;
        try (var in = new FileInputStream("/usr/share/fonts/truetype/dejavu/DejaVuSerif.ttf")) {
            fromStream = Font.createFont(Font.TRUETYPE_FONT, in).deriveFont(17.5f);
        }
        Map<TextAttribute, Object> shaped = Map.of(
                TextAttribute.KERNING, TextAttribute.KERNING_ON, TextAttribute.LIGATURES, TextAttribute.LIGATURES_ON);
        for (Font font : List.of(new Font("SansSerif", Font.PLAIN, 12), new Font("Monospaced", Font.BOLD, 15),
                new Font("Serif", Font.ITALIC, 31).deriveFont(shaped), fromStream)) {
            FontMetrics metrics = g.getFontMetrics(font);
            print(font.getFontName(), metrics.getAscent(), metrics.getDescent(), metrics.getMaxAdvance());
            for (String text : TEXTS) {
                TextLayout layout = new TextLayout(text, font, FRACTIONAL);
                print("  text", metrics.stringWidth(text), layout.getAdvance(), layout.getBounds());
            }
        }
        var paragraph = new AttributedString(String.join(" ", TEXTS), Map.of(TextAttribute.FONT, fromStream));
        var lines = new LineBreakMeasurer(paragraph.getIterator(), FRACTIONAL);
        for (TextLayout line; (line = lines.nextLayout(120)) != null; ) print("line", line.getCharacterCount());
        try {
            Font.createFont(Font.TRUETYPE_FONT, new ByteArrayInputStream(new byte[100]));
        } catch (FontFormatException e) {
            print("no font", e.getClass());
        }
    }

    static BufferedImage poster(int type, Object textSmoothing, int seed) {
        var image = new BufferedImage(320, 200, type);
        Graphics2D g = image.createGraphics();
        g.setRenderingHint(KEY_ANTIALIASING, VALUE_ANTIALIAS_ON);
        g.setRenderingHint(KEY_TEXT_ANTIALIASING, textSmoothing);
        g.setPaint(new GradientPaint(0, 0, Color.WHITE, 320, 200, Color.ORANGE));
        g.fillRect(0, 0, 320, 200);
        g.setColor(new Color(0x80204080, true));
        g.fill(new Ellipse2D.Double(150.5, 20 + seed, 140, 90));
        g.setColor(Color.BLACK);
        g.setFont(new Font("SansSerif", Font.PLAIN, 14 + seed));
        for (int i = 0; i < TEXTS.length; i++) g.drawString(TEXTS[i], 8, 24 + 22 * i);
        g.rotate(0.3, 160, 100);
        g.drawString("turned", 120, 150);
        g.draw(new TextLayout("outline", g.getFont().deriveFont(48f), FRACTIONAL)
                .getOutline(AffineTransform.getTranslateInstance(90, 190)));
        g.dispose();
        return image;
    }

    static byte[] coded(BufferedImage image, String format) throws IOException {
        var bytes = new ByteArrayOutputStream();
        if (!ImageIO.write(image, format, bytes)) throw new IOException("no writer of " + format);
        return bytes.toByteArray();
    }

    static String process(int seed) throws IOException {
        BufferedImage image = poster(BufferedImage.TYPE_3BYTE_BGR, VALUE_TEXT_ANTIALIAS_ON, seed);
        image = new ConvolveOp(new Kernel(3, 1, new float[] {.25f, .5f, .25f})).filter(image, null);
        image = ImageIO.read(new ByteArrayInputStream(coded(image, "jpeg")));
        return digest(new ColorConvertOp(ColorSpace.getInstance(ColorSpace.CS_LINEAR_RGB), null).filter(image, null));
    }

    public static void main(String[] args) throws Exception {
        measure();
        for (int type = BufferedImage.TYPE_INT_RGB; type <= BufferedImage.TYPE_BYTE_INDEXED; type++) {
            print("poster of type " + type, digest(poster(type, VALUE_TEXT_ANTIALIAS_OFF, 0)),
                    digest(poster(type, VALUE_TEXT_ANTIALIAS_ON, 0)),
                    digest(poster(type, VALUE_TEXT_ANTIALIAS_LCD_HRGB, 0)));
        }
        BufferedImage poster = poster(BufferedImage.TYPE_INT_RGB, VALUE_TEXT_ANTIALIAS_ON, 0);
        for (String format : List.of("jpeg", "png", "gif", "bmp", "tiff")) {
            byte[] bytes = coded(poster, format);
            print(format, Arrays.hashCode(bytes), digest(ImageIO.read(new ByteArrayInputStream(bytes))));
        }
        for (String format : List.of("jpeg", "gif")) { // the toolkit has decoders of its own
            Image decoded = new javax.swing.ImageIcon(coded(poster, format)).getImage();
            var copy = new BufferedImage(160, 100, BufferedImage.TYPE_INT_RGB);
            copy.createGraphics().drawImage(decoded, 0, 0, 160, 100, null);
            print("toolkit " + format, digest(copy));
        }
        // The heap is small, so objects move while other threads are in C.
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Callable<String>> jobs = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            int seed = i;
            jobs.add(() -> process(seed));
        }
        for (Future<String> done : pool.invokeAll(jobs)) print("in parallel", done.get());
        pool.shutdown();
    }
}
