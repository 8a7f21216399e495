package io.penstock.backup.parquet.page;

import java.io.ByteArrayInputStream;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Reads Parquet's structures. Its own methods believe any length up to 100 MB, which damaged bytes can claim. */
public final class Thrift {
    private Thrift() {}

    public static <T extends TBase<?, ?>> T read(T empty, ByteArrayInputStream in, String reasonIfDamaged) {
        try {
            empty.read(new TCompactProtocol(new TIOStreamTransport(in), in.available(), in.available()));
            return empty;
        } catch (TException | RuntimeException | StackOverflowError e) {
            // Thrift skips unknown fields by recursion, however deeply they claim to nest.
            throw new UnreadableFileException(reasonIfDamaged, e);
        }
    }
}
