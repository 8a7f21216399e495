package io.penstock.job.run.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.job.flink.FlinkRest;
import java.net.URL;
import java.security.MessageDigest;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFutureListener;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPipeline;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpMethod;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpUtil;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * Has embedded Flink's REST API ask for a login. A user who has chosen the port did so for the metrics, so
 * there those can be read without the login.
 */
public final class RestLogin implements InboundChannelHandlerFactory {
    /** Flink hides the value of an option with such a name. */
    static final ConfigOption<String> PASSWORD =
            ConfigOptions.key("penstock.rest.password").stringType().noDefaultValue();

    private static final Pattern METRICS_AND_THEIR_IDS =
            Pattern.compile("(/v1)?(/jobs(/overview|/\\p{XDigit}{32})?|/taskmanagers|[\\w/-]*/metrics)/?(\\?.*)?");

    /** Flink looks for such handlers as services. Our jars declare none, so that a cluster's own API is left alone. */
    static ClassLoader asService() {
        return new ClassLoader(RestLogin.class.getClassLoader()) {
            @Override
            protected Enumeration<URL> findResources(String name) {
                return name.equals("META-INF/services/" + InboundChannelHandlerFactory.class.getName())
                        ? Collections.enumeration(
                                List.of(requireNonNull(RestLogin.class.getResource("rest-handlers.txt"))))
                        : Collections.emptyEnumeration();
            }
        };
    }

    /** Returns the login as it stands in a URL. */
    static String of(String password) {
        return "penstock:" + password;
    }

    @Override
    public int priority() {
        return 0;
    }

    @Override
    public Optional<ChannelHandler> createHandler(Configuration settings, Map<String, String> responseHeaders) {
        return Optional.of(new Installer(new Gate(
                FlinkRest.authorization(of(settings.getOptional(PASSWORD).orElseThrow())),
                !settings.get(RestOptions.BIND_PORT).equals("0"))));
    }

    /** Flink puts this behind the handlers that store a request's body, and the gate must come before them. */
    private static final class Installer extends ChannelInboundHandlerAdapter {
        private final Gate gate;

        Installer(Gate gate) {
            this.gate = gate;
        }

        @Override
        public void handlerAdded(ChannelHandlerContext context) {
            ChannelPipeline handlers = context.pipeline();
            handlers.addAfter(handlers.context(HttpServerCodec.class).name(), "penstock-login", gate);
        }
    }

    /** Each connection has one of these. After a refusal, nothing more of that connection passes. */
    private static final class Gate extends ChannelInboundHandlerAdapter {
        private final byte[] authorization;
        private final boolean servesMetrics;
        private boolean refused;

        Gate(String authorization, boolean servesMetrics) {
            this.authorization = authorization.getBytes(UTF_8);
            this.servesMetrics = servesMetrics;
        }

        @Override
        @SuppressWarnings("FutureReturnValueIgnored") // The connection is closed however the write ends.
        public void channelRead(ChannelHandlerContext context, Object message) {
            if (!refused && message instanceof HttpRequest request && !admits(request)) {
                refused = true;
                HttpResponse refusal =
                        new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.UNAUTHORIZED);
                refusal.headers().set(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Penstock\"");
                HttpUtil.setContentLength(refusal, 0);
                HttpUtil.setKeepAlive(refusal, false);
                context.writeAndFlush(refusal).addListener(ChannelFutureListener.CLOSE);
            }
            if (refused) {
                ReferenceCountUtil.release(message);
            } else {
                context.fireChannelRead(message);
            }
        }

        private boolean admits(HttpRequest request) {
            String given = request.headers().get(HttpHeaderNames.AUTHORIZATION, "");
            return MessageDigest.isEqual(authorization, given.getBytes(UTF_8))
                    || (servesMetrics
                            && request.method().equals(HttpMethod.GET)
                            && METRICS_AND_THEIR_IDS.matcher(request.uri()).matches());
        }
    }
}
