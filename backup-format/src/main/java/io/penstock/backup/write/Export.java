package io.penstock.backup.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.RowsAtCommit;
import io.penstock.backup.parquet.PlainTableWriter;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.row.Row;
import io.penstock.model.row.RowKey;
import io.penstock.model.table.TableName;
import io.penstock.model.table.TablePlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes tables as they were at a restore point, as plain Parquet files in a folder for each. */
public final class Export {
    private static final long MAX_BUFFERED_BYTES = HeapShare.BACKUP_FILES.bytes();
    private static final long BYTES_BETWEEN_LOOKS = 256L << 10;
    private static final Pattern UNSAFE_IN_NAME = Pattern.compile("[^\\p{L}\\p{N}_-]");

    /**
     * One table of a finished export.
     *
     * @param asText the columns that hold the source's text, because their type in Parquet lacks one of their values
     */
    public record Table(String table, String folder, long rows, List<String> asText) {}

    private static final class Output {
        private final TablePlan table;
        private final Path folder;
        private final Set<String> asText;
        private final Set<String> unfit = new HashSet<>();
        private final List<Path> files = new ArrayList<>();
        private @Nullable PlainTableWriter open;
        private long rows;

        Output(TablePlan table, Path folder, Set<String> asText) {
            this.table = table;
            this.folder = folder;
            this.asText = asText;
        }

        PlainTableWriter file() {
            if (open == null) {
                open = new PlainTableWriter(table.output().columns(), asText);
            }
            return open;
        }

        long bufferedBytes() {
            return open == null ? 0 : open.bufferedBytes();
        }

        void store() {
            PlainTableWriter file = file();
            open = null;
            rows += file.rows();
            unfit.addAll(file.unfit());
            Path path = folder.resolve(String.format(Locale.ROOT, "part-%05d.parquet", files.size()));
            try {
                files.add(Files.write(path, file.finish()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private final Map<Long, Output> outputs = new LinkedHashMap<>();
    private long bytesSinceLook;

    private Export(List<Output> outputs) {
        outputs.forEach(output -> this.outputs.put(output.table.id(), output));
    }

    /** Writes into an empty directory. A table whose values turn out not to fit their types is written a second time. */
    public static List<Table> write(
            Backup backup, ChainStretch route, List<TablePlan> tables, Path directory, Path spillDirectory)
            throws IOException {
        Map<Long, Output> written = new LinkedHashMap<>();
        List<Output> due = new ArrayList<>();
        for (TablePlan table : tables) {
            due.add(new Output(table, Files.createDirectory(directory.resolve(folderOf(table.name()))), Set.of()));
        }
        while (!due.isEmpty()) {
            new Export(due).fill(backup, route, spillDirectory);
            List<Output> again = new ArrayList<>();
            for (Output output : due) {
                written.put(output.table.id(), output);
                if (!output.unfit.isEmpty()) {
                    for (Path file : output.files) {
                        Files.delete(file);
                    }
                    again.add(new Output(output.table, output.folder, output.unfit));
                }
            }
            due = again;
        }
        return written.values().stream()
                .map(output -> new Table(
                        output.table.name().toString(),
                        folderOf(output.table.name()),
                        output.rows,
                        output.asText.stream().sorted().toList()))
                .toList();
    }

    /** Names the folder without the default schema, and with any character that could mean something in a path written as in a URL. */
    private static String folderOf(TableName table) {
        return Stream.of(table.relativeTo(TableName.PUBLIC).schema(), table.name())
                .filter(part -> !part.isEmpty())
                .map(part -> UNSAFE_IN_NAME
                        .matcher(part)
                        .replaceAll(found -> HexFormat.of()
                                .withPrefix("%")
                                .withUpperCase()
                                .formatHex(found.group().getBytes(UTF_8))))
                .collect(Collectors.joining("."));
    }

    /** A table without rows gets a file too, from which readers learn its columns. */
    private void fill(Backup backup, ChainStretch route, Path spillDirectory) {
        List<TablePlan> tables =
                outputs.values().stream().map(output -> output.table).toList();
        try {
            RowsAtCommit.forEachAtPoint(backup, route, tables, spillDirectory, this::add);
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was exported.");
        }
        outputs.values().stream()
                .filter(output -> output.open != null || output.files.isEmpty())
                .forEach(Output::store);
    }

    private void add(RowKey key, Row row) {
        requireNonNull(outputs.get(key.table())).file().add(row);
        bytesSinceLook += row.heapBytes();
        if (bytesSinceLook >= BYTES_BETWEEN_LOOKS) {
            bytesSinceLook = 0;
            if (outputs.values().stream().mapToLong(Output::bufferedBytes).sum() >= MAX_BUFFERED_BYTES) {
                Collections.max(outputs.values(), Comparator.comparingLong(Output::bufferedBytes))
                        .store();
            }
        }
    }
}
