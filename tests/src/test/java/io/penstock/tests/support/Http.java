package io.penstock.tests.support;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Asks a server that a test has started. */
public final class Http {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    public static HttpResponse<String> get(String url) {
        return send("GET", url);
    }

    public static HttpResponse<String> send(String method, String url) {
        return CLIENT.sendAsync(
                        HttpRequest.newBuilder(URI.create(url))
                                .method(method, HttpRequest.BodyPublishers.noBody())
                                .timeout(Wait.LIMIT)
                                .build(),
                        HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
