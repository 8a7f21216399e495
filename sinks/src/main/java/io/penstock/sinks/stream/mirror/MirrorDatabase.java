package io.penstock.sinks.stream.mirror;

import io.penstock.model.access.FileRights;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BiPredicate;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.LRUCache;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;

/** The RocksDB under a {@link Mirror}. Its errors name the folder. */
final class MirrorDatabase implements AutoCloseable {
    private static final long WRITE_BUFFER_BYTES = 64L << 20;
    private static final int BLOOM_BITS = 10;
    private static final double MEMTABLE_BLOOM_SHARE = 0.05;

    /** Work that RocksDB can fail. */
    interface Work<T> {
        T on(RocksDB rocks) throws RocksDBException;
    }

    /** Fills one atomic write. */
    interface Changes {
        void addTo(WriteBatch batch) throws RocksDBException;
    }

    /** One bound on the memory of all mirrors in the process. It is made once the native library is loaded. */
    private static final class Shared {
        // The cache is in one piece, since a file's index would not fit in a small one, and would be read for each key.
        static final LRUCache CACHE = new LRUCache(256L << 20, 0, false, 0.5);
        static final WriteBufferManager BUFFERS = new WriteBufferManager(2 * WRITE_BUFFER_BYTES, CACHE);
        static final BloomFilter FILTER = new BloomFilter(BLOOM_BITS);
    }

    private final Path folder;
    private final org.rocksdb.Options options;
    private final WriteOptions writing;
    private final RocksDB rocks;

    /** A database that is not durable loses its last writes when the process ends. */
    MirrorDatabase(Path folder, boolean durable) {
        RocksDB.loadLibrary();
        this.folder = folder;
        this.options = new org.rocksdb.Options()
                .setCreateIfMissing(true)
                .setAllowFAllocate(false)
                .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
                .setKeepLogFileNum(1)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setBottommostCompressionType(CompressionType.LZ4_COMPRESSION)
                .setWriteBufferSize(WRITE_BUFFER_BYTES)
                .setWriteBufferManager(Shared.BUFFERS)
                .setMemtablePrefixBloomSizeRatio(MEMTABLE_BLOOM_SHARE)
                .setMemtableWholeKeyFiltering(true)
                .setTableFormatConfig(new BlockBasedTableConfig()
                        .setBlockCache(Shared.CACHE)
                        .setCacheIndexAndFilterBlocks(true)
                        .setPinL0FilterAndIndexBlocksInCache(true)
                        .setEnableIndexCompression(false)
                        .setFilterPolicy(Shared.FILTER));
        this.writing = new WriteOptions().setDisableWAL(!durable);
        try {
            FileRights.createPrivateDirectories(folder);
            this.rocks = open();
        } catch (IOException | RocksDBException e) {
            writing.close();
            options.close();
            throw failure(e);
        }
    }

    <T> T call(Work<T> work) {
        try {
            return work.on(rocks);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    void write(Changes changes) {
        try (WriteBatch batch = new WriteBatch()) {
            changes.addTo(batch);
            rocks.write(writing, batch);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    /** Gives the entries whose keys begin so, as they are now, for as long as the visitor returns true. It may write meanwhile. */
    void scan(byte[] prefix, BiPredicate<byte[], byte[]> visitor) {
        try (RocksIterator entries = rocks.newIterator()) {
            for (entries.seek(prefix); entries.isValid(); entries.next()) {
                byte[] key = entries.key();
                if (key.length < prefix.length
                        || !Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length)
                        || !visitor.test(key, entries.value())) {
                    break;
                }
            }
            entries.status();
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    void sync() {
        try {
            rocks.syncWal();
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void close() {
        rocks.close();
        writing.close();
        options.close();
    }

    /** The stream has all that a damaged database had. */
    private RocksDB open() throws RocksDBException {
        try {
            return RocksDB.open(options, folder.toString());
        } catch (RocksDBException e) {
            if (e.getStatus() == null || e.getStatus().getCode() != org.rocksdb.Status.Code.Corruption) {
                throw e;
            }
            RocksDB.destroyDB(folder.toString(), options);
            return RocksDB.open(options, folder.toString());
        }
    }

    private PenstockException failure(Exception cause) {
        return new PenstockException(
                ErrorCode.UNREACHABLE,
                "Cannot use the local copy of the target's rows in %s (%s). Check that disk's free space. If the copy is damaged, stop the job and delete that folder; it is made again from the target."
                        .formatted(folder, cause.getMessage()),
                cause);
    }
}
