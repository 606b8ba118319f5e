import com.sun.net.httpserver.HttpServer;
import java.net.*;
import java.net.http.*;

/** The JDK's HTTP server against both of its clients, on loopback. */
public class Main extends Check {
    public static void main(String[] args) throws Exception {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/twice", exchange -> {
            byte[] body = exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(body);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();
        var root = URI.create("http://127.0.0.1:" + server.getAddress().getPort());

        var connection = (HttpURLConnection) root.resolve("/absent").toURL().openConnection(Proxy.NO_PROXY);
        p("not found", connection.getResponseCode());

        var client = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
        var request = HttpRequest.newBuilder(root.resolve("/twice")).POST(HttpRequest.BodyPublishers.ofString("abc".repeat(20_000))).build();
        var response = client.send(request, HttpResponse.BodyHandlers.ofString());
        p("posted", response.statusCode(), response.body().equals("abc".repeat(40_000)));
        server.stop(0);
    }
}
