package io.penstock.job;

import java.util.Collection;
import org.apache.flink.state.rocksdb.RocksDBOptionsFactory;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;

/** Most keys that the scope function asks about are in no scope. A bloom filter spares those the search of RocksDB's write buffer. */
public final class StateTuning implements RocksDBOptionsFactory {
    private static final long serialVersionUID = 1L;
    private static final double BLOOM_SHARE = 0.02;

    @Override
    public DBOptions createDBOptions(DBOptions options, Collection<AutoCloseable> handles) {
        return options;
    }

    @Override
    public ColumnFamilyOptions createColumnOptions(ColumnFamilyOptions options, Collection<AutoCloseable> handles) {
        return options.setMemtablePrefixBloomSizeRatio(BLOOM_SHARE).setMemtableWholeKeyFiltering(true);
    }
}
