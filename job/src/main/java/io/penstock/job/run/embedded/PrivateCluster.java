package io.penstock.job.run.embedded;

import java.net.URI;
import java.util.Collection;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.BlobServerOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.blob.BlobServer;
import org.apache.flink.runtime.entrypoint.component.DispatcherResourceManagerComponent;
import org.apache.flink.runtime.heartbeat.HeartbeatServices;
import org.apache.flink.runtime.metrics.MetricRegistry;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.RpcServiceSharing;
import org.apache.flink.runtime.rpc.FatalErrorHandler;
import org.apache.flink.runtime.security.token.DelegationTokenManager;
import org.apache.flink.runtime.webmonitor.retriever.MetricQueryServiceRetriever;
import org.apache.flink.util.TemporaryClassLoaderContext;

/**
 * Embedded Flink that no other user of the machine can reach. Its RPC and its shuffles stay in the process, its blob
 * server is closed as soon as it is up, and its one port, the REST API's, asks for a password that is new each time.
 */
@SuppressWarnings("try") // Flink declares that close() throws any exception.
final class PrivateCluster extends MiniCluster {
    private final String password;

    PrivateCluster(Configuration settings, int slots) {
        this(settings, slots, UUID.randomUUID().toString());
    }

    private PrivateCluster(Configuration settings, int slots, String password) {
        super(
                new MiniClusterConfiguration.Builder()
                        // A copy, so that the password is not in the job's graph.
                        .setConfiguration(new Configuration(settings)
                                .set(RestLogin.PASSWORD, password)
                                .set(BlobServerOptions.OFFLOAD_MINSIZE, Integer.MAX_VALUE))
                        .setNumTaskManagers(0)
                        .setNumSlotsPerTaskManager(slots)
                        .setRpcServiceSharing(RpcServiceSharing.SHARED)
                        .build(),
                () -> SharedRpcSystem.borrow(settings));
        this.password = password;
    }

    /** Returns the address with the login in it. */
    CompletableFuture<URI> restAddressForOwner() {
        return getRestAddress()
                .thenApply(address -> URI.create(
                        "%s://%s@%s".formatted(address.getScheme(), RestLogin.of(password), address.getAuthority())));
    }

    @Override
    protected boolean useLocalCommunication() {
        return true;
    }

    /** The blob server takes files from anyone and has no switch. It only carries jars and large messages to other processes. */
    @Override
    protected Collection<? extends DispatcherResourceManagerComponent> createDispatcherResourceManagerComponents(
            Configuration configuration,
            RpcServiceFactory rpc,
            BlobServer blobServer,
            HeartbeatServices heartbeats,
            DelegationTokenManager tokens,
            MetricRegistry metrics,
            MetricQueryServiceRetriever metricQueries,
            FatalErrorHandler fatalErrors)
            throws Exception {
        blobServer.close();
        // The task manager starts only now, or the blob server would be open for as long as that takes.
        startTaskManager();
        TemporaryClassLoaderContext withLogin = TemporaryClassLoaderContext.of(RestLogin.asService());
        try (withLogin) {
            return super.createDispatcherResourceManagerComponents(
                    configuration, rpc, blobServer, heartbeats, tokens, metrics, metricQueries, fatalErrors);
        }
    }
}
