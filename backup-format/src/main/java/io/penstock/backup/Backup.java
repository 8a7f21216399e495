package io.penstock.backup;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Json;
import io.penstock.backup.manifest.Manifest;
import io.penstock.backup.manifest.StoredFeatures;
import io.penstock.backup.parquet.ParquetFile;
import io.penstock.backup.parquet.page.UnreadableFileException;
import io.penstock.backup.signing.SigningKey;
import io.penstock.backup.signing.VerifyingKey;
import io.penstock.backup.store.Store;
import io.penstock.backup.store.StoreLocation;
import io.penstock.model.error.Counts;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.position.Capabilities;
import io.penstock.model.row.Row;
import io.penstock.model.table.ColumnHistory;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open backup: reads and writes its objects one at a time, and gives out none whose hash or signature is wrong. */
public final class Backup implements AutoCloseable {
    private static final int MAX_MANIFEST_BYTES = 64 << 20;

    private final StoreLocation location;
    private final Store store;
    private final Encryption encryption;
    private final ManifestParts parts;
    private final @Nullable SigningKey signingKey;
    private final @Nullable VerifyingKey publicKey;
    private final Map<String, Capabilities> engines;

    Backup(
            StoreLocation location,
            Store store,
            Encryption encryption,
            @Nullable SigningKey signingKey,
            @Nullable VerifyingKey publicKey,
            Map<String, Capabilities> engines) {
        this.location = location;
        this.store = new EncryptingStore(store, encryption);
        this.encryption = encryption;
        this.parts = new ManifestParts(this.store);
        this.signingKey = signingKey;
        this.publicKey = publicKey;
        this.engines = engines;
    }

    public StoreLocation location() {
        return location;
    }

    public Store store() {
        return store;
    }

    public Encryption encryption() {
        return encryption;
    }

    public boolean checksSignatures() {
        return publicKey != null;
    }

    /** Returns the newest window, or empty until the copy is whole. */
    public Optional<Link> tip() {
        List<Long> windows = numbersIn(ObjectNames.WINDOWS);
        return windows.isEmpty() ? Optional.empty() : Optional.of(window(windows.get(windows.size() - 1)));
    }

    /** Finds the newest window without a listing, whose cost would grow with the chain. */
    public Link tipFrom(Link known) {
        long newest = known.window();
        while (hasWindow(newest + 1)) {
            newest++;
        }
        if (!hasWindow(newest)) {
            return tip().orElseThrow(() -> new Damage(known.key(), "is missing"));
        }
        return newest == known.window() ? known : window(newest);
    }

    public boolean hasWindow(long number) {
        return store.read(ObjectNames.numbered(ObjectNames.WINDOWS, number), 0).isPresent();
    }

    public Link window(long number) {
        return read(new ObjectNames.Owner(number, false));
    }

    public Optional<Link> compaction(long number) {
        ObjectNames.Owner owner = new ObjectNames.Owner(number, true);
        return store.read(owner.manifest(), 0).map(any -> read(owner));
    }

    /** Returns the window up to which the chain has been pruned, and whose compaction stands for those; or zero if none has been. */
    public long floor() {
        return numbersIn(ObjectNames.FLOORS).stream().reduce(0L, Math::max);
    }

    /** Refuses to add to a signed chain without a key. With one, an unsigned manifest is never read. */
    public void requireKeyFor(Link tip) {
        if (tip.manifest().signedBy() != null && signingKey == null) {
            throw new PenstockException(
                    ErrorCode.BAD_KEY,
                    "Cannot add to the backup in %s: it is signed, by the key %s. Give that signing key."
                            .formatted(location, tip.manifest().signedBy()));
        }
    }

    /** The bytes are checked against the entry; the labels, that the file was written as what it is listed as. */
    public ParquetFile open(FileEntry file, String lineage) {
        byte[] bytes = store.read(file.path(), file.bytes()).orElseThrow(() -> new Damage(file.path(), "is missing"));
        if (bytes.length != file.bytes() || !Hashes.sha256(bytes).equals(file.sha256())) {
            throw new Damage(file.path(), "does not have the hash that its manifest lists");
        }
        ParquetFile parquet = decoding(file, () -> ParquetFile.open(bytes));
        if (!parquet.labels()
                .entrySet()
                .containsAll(
                        DataFiles.labels(lineage, file.path(), file.table()).entrySet())) {
            throw new Damage(file.path(), "was written for another table, window or chain than it is listed for");
        } else if (parquet.rows() != file.rows()) {
            throw new Damage(
                    file.path(),
                    "has %s, and its manifest lists %d".formatted(Counts.of(parquet.rows(), "row"), file.rows()));
        }
        return parquet;
    }

    /** Returns the named columns of each row of a copy's or a compaction's file. */
    public Iterator<Row> rowsOf(FileEntry file, String lineage, List<String> columns) {
        return rowsOf(file, lineage, columns, ColumnHistory.NONE);
    }

    /** Returns each row with the plan's columns, which may have been altered since the file was written. */
    public Iterator<Row> rowsOf(FileEntry file, String lineage, TablePlan table) {
        return rowsOf(file, lineage, table.output().columnNames(), table.history());
    }

    private Iterator<Row> rowsOf(FileEntry file, String lineage, List<String> columns, ColumnHistory since) {
        ParquetFile parquet = open(file, lineage);
        Iterator<Row> rows = decoding(file, () -> parquet.readRows(columns, since));
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public Row next() {
                return decoding(file, rows::next);
            }
        };
    }

    /** Reads a record beside the chain, which is sealed and signed as a manifest is. */
    public <T> Optional<T> readSealed(String key, Class<T> type, int format) {
        return readSealed(key).map(stored -> stored.as(type, format));
    }

    public void writeSealed(String key, Object value) {
        store.replace(key, Sealed.close(Json.write(value), signingKey));
    }

    @Override
    public void close() {
        store.close();
    }

    public static <T> T decoding(FileEntry file, Supplier<T> work) {
        try {
            return work.get();
        } catch (UnreadableFileException e) {
            throw new Damage(file.path(), "cannot be decoded (%s)".formatted(e.getMessage()));
        }
    }

    public List<Long> numbersIn(String folder) {
        return store.list(folder).stream()
                .flatMap(key -> ObjectNames.numberOf(key).stream())
                .toList();
    }

    public Optional<Capabilities> declaredBy(String engine) {
        return Optional.ofNullable(engines.get(engine));
    }

    public @Nullable String signerId() {
        return signingKey == null ? null : signingKey.verifyingKey().id();
    }

    public Link read(ObjectNames.Owner owner) {
        String key = owner.manifest();
        Sealed stored = readSealed(key).orElseThrow(() -> new Damage(key, "is missing"));
        Link link = linkOf(stored);
        Manifest manifest = link.manifest();
        if (manifest.signedBy() != null && stored.seal().ed25519() == null) {
            throw new Damage(key, "has lost its signature");
        } else if (!ObjectNames.Owner.of(manifest).equals(owner)) {
            throw new Damage(key, "is the manifest of another window");
        }
        return link;
    }

    private Link linkOf(Sealed stored) {
        ObjectNode tree = stored.as(ObjectNode.class, Manifest.FORMAT);
        Set<String> paths = parts.putBack(tree, stored.key());
        tree.putIfAbsent(ManifestParts.STRUCTURE, tree.arrayNode());
        try {
            StoredFeatures[] structure = Json.read(tree.get(ManifestParts.STRUCTURE), StoredFeatures[].class);
            if (structure == null) {
                throw stored.malformed();
            }
            return new Link(Json.read(tree, Manifest.class), stored.seal().sha256(), List.of(structure), paths);
        } catch (IOException e) {
            throw stored.malformed();
        }
    }

    private Optional<Sealed> readSealed(String key) {
        return store.read(key, MAX_MANIFEST_BYTES).map(bytes -> Sealed.open(location, key, bytes, publicKey));
    }

    /**
     * Returns empty if another writer was first.
     *
     * @param parent null for the first window
     */
    public Optional<Link> publish(Manifest manifest, List<StoredFeatures> structure, @Nullable Link parent) {
        ObjectNode tree = (ObjectNode) Json.tree(manifest);
        tree.set(ManifestParts.STRUCTURE, Json.tree(structure));
        Set<String> paths = parts.takeOut(tree, manifest, parent == null ? Set.of() : parent.parts());
        byte[] body = Json.write(tree);
        Link link = new Link(manifest, Hashes.sha256(body), structure, paths);
        byte[] bytes = Sealed.close(body, signingKey);
        if (bytes.length > MAX_MANIFEST_BYTES) {
            throw new PenstockException(
                    ErrorCode.INTERNAL,
                    "Cannot write %s to %s: its %d files make it larger than %d MB. Divide the tables among several pipelines."
                            .formatted(link.key(), location, manifest.files().size(), MAX_MANIFEST_BYTES >> 20));
        }
        return store.create(link.key(), bytes) ? Optional.of(link) : Optional.empty();
    }
}
