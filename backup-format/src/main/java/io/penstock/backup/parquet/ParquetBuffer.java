package io.penstock.backup.parquet;

/** A Parquet file that is built in memory, as one row group. One thread uses it. */
public abstract class ParquetBuffer {
    abstract FileBuilder file();

    public final long rows() {
        return file().rows();
    }

    /** Returns roughly what it holds on the heap. That takes time in proportion to the number of columns. */
    public final long bufferedBytes() {
        return file().bufferedBytes();
    }

    public final byte[] finish() {
        return file().finish();
    }
}
