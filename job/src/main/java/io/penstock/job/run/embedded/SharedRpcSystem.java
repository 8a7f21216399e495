package io.penstock.job.run.embedded;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.util.Reference;
import org.jspecify.annotations.Nullable;

/**
 * Flink unpacks its RPC library for each cluster and loads the classes anew, which is half the time of a job's start. So
 * the jobs of a process share one copy. It is unpacked into the first job's scratch folder, and stays open when that goes.
 */
final class SharedRpcSystem {
    private static @Nullable RpcSystem loaded;

    private SharedRpcSystem() {}

    static synchronized Reference<RpcSystem> borrow(Configuration settings) {
        if (loaded == null) {
            loaded = RpcSystem.load(settings);
        }
        return Reference.borrowed(loaded);
    }
}
