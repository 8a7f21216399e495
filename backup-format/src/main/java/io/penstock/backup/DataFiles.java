package io.penstock.backup;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.parquet.ChangesWriter;
import io.penstock.backup.parquet.CommitsWriter;
import io.penstock.backup.parquet.ParquetBuffer;
import io.penstock.backup.parquet.RowsWriter;
import io.penstock.backup.parquet.StoredChange;
import io.penstock.backup.parquet.StoredCommit;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.table.Column;
import io.penstock.model.table.TablePlan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** The files of one manifest that are being built, one to a table. They are finished together, which bounds the memory of writer and reader alike. */
public final class DataFiles implements AutoCloseable {
    public static final String CLOSING_LABEL = "closes";

    private static final long MAX_BUFFERED_BYTES = HeapShare.BACKUP_FILES.bytes();
    private static final long BYTES_BETWEEN_LOOKS = 256L << 10;
    private static final int UPLOADS = 8;

    private record Open(String path, FileEntry.Kind kind, String table, long first, ParquetBuffer buffer) {}

    private final Backup backup;
    private final String lineage;
    private final ObjectNames.Owner owner;
    private final Consumer<FileEntry> finished;
    private final Map<Long, Open> open = new LinkedHashMap<>();
    private final ExecutorService uploads = Executors.newFixedThreadPool(UPLOADS, work -> {
        Thread thread = new Thread(work, "penstock-upload");
        thread.setDaemon(true);
        return thread;
    });
    private long bytesSinceLook;

    public DataFiles(Backup backup, String lineage, ObjectNames.Owner owner, Consumer<FileEntry> finished) {
        this.backup = backup;
        this.lineage = lineage;
        this.owner = owner;
        this.finished = finished;
    }

    /** Builds the files of the copy's rows, which belong to the first window. Each file is passed on once it is stored. */
    public static DataFiles forCopy(Backup backup, String lineage, Consumer<FileEntry> finished) {
        return new DataFiles(backup, lineage, new ObjectNames.Owner(0, false), finished);
    }

    static Map<String, String> labels(String lineage, String path, String table) {
        return Map.of("lineage", lineage, "path", path, "table", table);
    }

    public void addRow(TablePlan table, Row row) {
        ((RowsWriter) bufferOf(table, FileEntry.Kind.ROWS, 0)).add(row);
        grown(row);
    }

    public void addChange(TablePlan table, StoredChange change) {
        ((ChangesWriter) bufferOf(table, FileEntry.Kind.CHANGES, change.ordinal())).add(change);
        grown(change.row());
    }

    /** The first is the number that the first commit has, or would have. */
    public void writeCommits(long first, List<StoredCommit> commits, Map<String, String> moreLabels) {
        String path = owner.newFile("", FileEntry.Kind.COMMITS);
        Map<String, String> labels = new HashMap<>(moreLabels);
        labels.putAll(labels(lineage, path, ""));
        CommitsWriter writer = new CommitsWriter(labels);
        commits.forEach(writer::add);
        finished.accept(store(new Open(path, FileEntry.Kind.COMMITS, "", first, writer)));
    }

    public long bufferedBytes() {
        return open.values().stream()
                .mapToLong(file -> file.buffer().bufferedBytes())
                .sum();
    }

    /** Returns once every file is stored. */
    public void finish() {
        if (open.size() == 1) {
            // One file gains nothing from another thread.
            open.values().forEach(file -> finished.accept(store(file)));
            open.clear();
        }
        List<Future<FileEntry>> stored = open.values().stream()
                .map(file -> uploads.submit(() -> store(file)))
                .toList();
        open.clear();
        try {
            for (Future<FileEntry> file : stored) {
                finished.accept(file.get());
            }
        } catch (ExecutionException e) {
            throw PenstockException.findIn(e)
                    .map(RuntimeException.class::cast)
                    .orElseGet(() -> new IllegalStateException(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PenstockException(ErrorCode.UNREACHABLE, "Interrupted while writing to the backup.", e);
        }
    }

    @Override
    public void close() {
        uploads.shutdownNow();
    }

    private ParquetBuffer bufferOf(TablePlan table, FileEntry.Kind kind, long first) {
        Open file = open.get(table.id());
        if (file == null) {
            String label = table.name().toString();
            String path = owner.newFile(backup.encryption().isOn() ? "table" : label, kind);
            List<Column> columns = table.output().columns();
            Map<String, String> labels = labels(lineage, path, label);
            file = new Open(
                    path,
                    kind,
                    label,
                    first,
                    kind == FileEntry.Kind.ROWS ? new RowsWriter(columns, labels) : new ChangesWriter(columns, labels));
            open.put(table.id(), file);
        }
        return file.buffer();
    }

    private void grown(Row row) {
        bytesSinceLook += row.heapBytes();
        if (bytesSinceLook >= BYTES_BETWEEN_LOOKS) {
            bytesSinceLook = 0;
            if (bufferedBytes() >= MAX_BUFFERED_BYTES) {
                finish();
            }
        }
    }

    private FileEntry store(Open file) {
        long rows = file.buffer().rows();
        byte[] bytes = file.buffer().finish();
        if (!backup.store().create(file.path(), bytes)) {
            throw new IllegalStateException("The random name " + file.path() + " is taken");
        }
        return new FileEntry(
                file.path(), file.kind(), file.table(), file.first(), rows, bytes.length, Hashes.sha256(bytes));
    }
}
