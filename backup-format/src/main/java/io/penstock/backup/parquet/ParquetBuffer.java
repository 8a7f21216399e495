package io.penstock.backup.parquet;

/** A Parquet file that is built in memory, as one row group. For one thread. */
public abstract class ParquetBuffer {
    abstract FileBuilder file();

    public final long rows() {
        return file().rows();
    }

    /** Roughly what it holds on the heap. Takes time in proportion to the number of columns. */
    public final long bufferedBytes() {
        return file().bufferedBytes();
    }

    public final byte[] finish() {
        return file().finish();
    }
}
