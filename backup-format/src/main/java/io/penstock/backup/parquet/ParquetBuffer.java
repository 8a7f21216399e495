package io.penstock.backup.parquet;

/** A Parquet file that is built in memory, as one row group. For one thread. */
public interface ParquetBuffer {
    long rows();

    /** Roughly what it holds on the heap. Takes time in proportion to the number of columns. */
    long bufferedBytes();

    byte[] finish();
}
