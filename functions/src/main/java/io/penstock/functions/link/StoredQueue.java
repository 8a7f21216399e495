package io.penstock.functions.link;

import io.penstock.model.codec.Binary;
import io.penstock.model.row.RowKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A queue of keys, of any length. Only its two ends are on the heap, and a checkpoint stores those with its family. */
final class StoredQueue {
    /** The length of several queues together, which spares asking each. */
    static final class Total {
        private long keys;

        boolean isZero() {
            return keys == 0;
        }
    }

    private final LinkStore store;
    private final long slot;
    private final int pageKeys;
    private final Total total;
    private final Deque<RowKey> head = new ArrayDeque<>(0);
    private final List<RowKey> tail = new ArrayList<>(0);
    private long firstPage;
    private long nextPage;
    private long size;

    StoredQueue(LinkStore store, long slot, int pageKeys, Total total) {
        this.store = store;
        this.slot = slot;
        this.pageKeys = pageKeys;
        this.total = total;
    }

    long size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    void add(RowKey key) {
        size++;
        total.keys++;
        tail.add(key);
        if (tail.size() >= pageKeys) {
            KeyPage page = store.add(new KeyPage(keyOf(nextPage++)));
            page.keys.addAll(tail);
            store.changed(page);
            tail.clear();
        }
    }

    RowKey remove() {
        if (head.isEmpty() && firstPage == nextPage) {
            head.addAll(tail);
            tail.clear();
        } else if (head.isEmpty()) {
            KeyPage page = store.open(keyOf(firstPage++), KeyPage::new);
            head.addAll(page.keys);
            page.keys.clear();
            store.changed(page);
        }
        size--;
        total.keys--;
        return head.remove();
    }

    void write(DataOutput out) throws IOException {
        Binary.writeVarLong(size, out);
        Binary.writeVarLong(firstPage, out);
        Binary.writeVarLong(nextPage, out);
        Binary.writeList(head, RowKey::write, out);
        Binary.writeList(tail, RowKey::write, out);
    }

    /** The queue must still be empty. */
    void read(DataInput in) throws IOException {
        size = Binary.readVarLong(in);
        total.keys += size;
        firstPage = Binary.readVarLong(in);
        nextPage = Binary.readVarLong(in);
        head.addAll(Binary.readList(RowKey::read, in));
        tail.addAll(Binary.readList(RowKey::read, in));
    }

    private RowKey keyOf(long page) {
        return new RowKey(
                slot, ByteBuffer.wrap(new byte[Long.BYTES]).putLong(page).array());
    }
}
