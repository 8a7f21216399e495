package io.penstock.job.run.embedded;

import java.util.ServiceLoader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The launcher has Flink's RPC library on the class path, where the class-data archive covers it. Anywhere else Flink unpacks it for each
 * cluster and loads the classes anew, which is half the time of a job's start. So the jobs of a process share one copy.
 */
final class SharedRpcSystem {
    private static @Nullable RpcSystem loaded;

    private SharedRpcSystem() {}

    static synchronized Reference<RpcSystem> borrow(Configuration settings) {
        if (loaded == null) {
            loaded = ServiceLoader.load(RpcSystem.class).findFirst().orElseGet(() -> RpcSystem.load(settings));
        }
        return Reference.borrowed(loaded);
    }
}
