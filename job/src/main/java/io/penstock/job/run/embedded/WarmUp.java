package io.penstock.job.run.embedded;

import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.rocksdb.NativeLibraryLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has another core load what Flink is about to need. Nothing waits for it, and whatever fails here fails again where it matters. */
public final class WarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
    private static final AtomicBoolean RPC = new AtomicBoolean();
    private static final AtomicBoolean ROCKS_DB = new AtomicBoolean();

    private WarmUp() {}

    /** Beside the checks before a start, so it writes no file and opens no port. */
    public static void ofRpc() {
        once(RPC, () -> {
            for (RpcSystem system : ServiceLoader.load(RpcSystem.class)) {
                system.localServiceBuilder(new Configuration())
                        .createAndStart()
                        .closeAsync()
                        .join();
            }
            return true;
        });
    }

    /** Its library is unpacked into the folder. */
    static void ofRocksDb(Path scratch) {
        once(ROCKS_DB, () -> {
            NativeLibraryLoader.getInstance().loadLibrary(scratch.toString());
            return true;
        });
    }

    private static void once(AtomicBoolean begun, Callable<Boolean> work) {
        if (begun.getAndSet(true)) {
            return;
        }
        Thread thread = new Thread(
                () -> {
                    try {
                        work.call();
                    } catch (Exception | LinkageError e) {
                        LOG.debug("Cannot warm up", e);
                    }
                },
                "penstock-warm-up");
        thread.setDaemon(true);
        thread.start();
    }
}
