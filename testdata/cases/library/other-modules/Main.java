import java.awt.*;
import java.awt.image.BufferedImage;
import java.beans.Introspector;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.rmi.*;
import java.rmi.server.*;
import java.util.Arrays;
import java.util.prefs.Preferences;
import javax.imageio.ImageIO;

/** What works of the modules beside java.base. */
public class Main extends Check {
    public interface Echo extends Remote { String twice(String text) throws RemoteException; }

    public static void main(String[] args) throws Exception {
        p("values", Color.ORANGE.darker().toString(), new Rectangle(new Dimension(3, 4)).contains(new Point(1, 1)), new Insets(1, 2, 3, 4).right,
                new Font("Serif", Font.BOLD, 9).isBold());
        p("beans", Arrays.stream(Introspector.getBeanInfo(Point.class).getPropertyDescriptors()).map(d -> d.getName()).toList());
        for (int type : new int[] {BufferedImage.TYPE_INT_ARGB, BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_BYTE_BINARY, BufferedImage.TYPE_USHORT_565_RGB}) {
            var image = new BufferedImage(4, 4, type);
            image.setRGB(1, 2, 0xfff0e0d0);
            var png = new ByteArrayOutputStream();
            p("image", ImageIO.write(image, "png", png), Integer.toHexString(ImageIO.read(new ByteArrayInputStream(png.toByteArray())).getRGB(1, 2)));
        }

        Echo server = text -> text + text;
        RMIServerSocketFactory loopback = port -> new ServerSocket(port, 0, InetAddress.getLoopbackAddress());
        Echo stub = (Echo) UnicastRemoteObject.exportObject(server, 0, null, loopback);
        p("remote", new MarshalledObject<>(stub).get().twice("ab"), UnicastRemoteObject.unexportObject(server, true));

        java.lang.reflect.Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (proxy, method, arguments) -> null);
        p("packages", Arrays.stream(Package.getPackages()).filter(each -> each.getName().equals("java.rmi")).count(),
                Arrays.asList(Package.getPackages()).contains(null));

        var user = new com.sun.security.auth.module.UnixSystem();
        p("user", user.getUid() == (int) Files.getAttribute(Files.createFile(Path.of("own")), "unix:uid"),
                System.getProperty("user.name").equals(user.getUsername() == null ? "?" : user.getUsername()));

        var node = Preferences.userRoot().node("case");
        node.putInt("n", 7);
        node.sync();
        p("preferences", node.getInt("n", 0), Files.exists(Path.of(".java/.userPrefs/case/prefs.xml")));
    }
}
