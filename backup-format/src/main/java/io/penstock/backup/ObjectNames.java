package io.penstock.backup;

import io.penstock.backup.manifest.FileEntry;
import io.penstock.backup.manifest.Manifest;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names of a backup's objects. Nothing with another name is ever read or deleted. */
public final class ObjectNames {
    public static final String CLAIM = "claim.json";
    public static final String PROGRESS = "progress.json";
    public static final String WRITER = "writer.json";
    public static final String WINDOWS = "manifests";
    public static final String COMPACTIONS = "compactions";
    public static final String FLOORS = "floors";
    static final String LABELS = "labels";
    public static final String DATA = "data";

    private static final Pattern NUMBERED = Pattern.compile("[a-z]+/(\\d{10})\\.json");
    private static final Pattern DATA_FILE =
            Pattern.compile("data/(\\d{10})(-compacted)?/[a-z0-9_]*-(rows|changes|commits)-[0-9a-f]{32}\\.parquet");
    private static final Pattern PART = Pattern.compile("data/(\\d{10})(-compacted)?/part-([0-9a-f]{64})\\.json");
    private static final Pattern LABEL = Pattern.compile("labels/([\\w-]+)\\.json");
    private static final int MAX_TABLE_CHARS = 40;

    /** The manifest to which a data file belongs, if any does. */
    public record Owner(long window, boolean compacted) {
        public static Owner of(Manifest manifest) {
            return new Owner(manifest.window(), manifest.kind() == Manifest.Kind.COMPACTED);
        }

        String manifest() {
            return numbered(compacted ? COMPACTIONS : WINDOWS, window);
        }

        /** The table's name is only a hint for people. The random part keeps the files of any two tables, or writers, apart. */
        String newFile(String table, FileEntry.Kind kind) {
            String hint =
                    table.isEmpty() ? "all" : table.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9_]", "_");
            return "%s/%s-%s-%s.parquet"
                    .formatted(
                            folder(),
                            hint.substring(0, Math.min(hint.length(), MAX_TABLE_CHARS)),
                            kind.name().toLowerCase(Locale.ROOT),
                            UUID.randomUUID().toString().replace("-", ""));
        }

        String part(String hash) {
            return "%s/part-%s.json".formatted(folder(), hash);
        }

        private String folder() {
            return String.format(Locale.ROOT, "%s/%010d%s", DATA, window, compacted ? "-compacted" : "");
        }
    }

    private ObjectNames() {}

    public static String numbered(String folder, long number) {
        return String.format(Locale.ROOT, "%s/%010d.json", folder, number);
    }

    /** Flink's names for savepoints need no change. */
    static String label(String savepoint) {
        return LABELS + "/" + savepoint.replaceAll("[^\\w-]", "_") + ".json";
    }

    static Optional<String> savepointOf(String key) {
        Matcher name = LABEL.matcher(key);
        return name.matches() ? Optional.of(name.group(1)) : Optional.empty();
    }

    static Optional<Long> numberOf(String key) {
        Matcher name = NUMBERED.matcher(key);
        return name.matches() ? Optional.of(Long.valueOf(name.group(1))) : Optional.empty();
    }

    public static boolean isPart(String key) {
        return PART.matcher(key).matches();
    }

    static String hashOfPart(String key) {
        return PART.matcher(key).replaceFirst("$3");
    }

    /** Returns the owner of a data file, or of a manifest's part. Later manifests can list a part too. */
    public static Optional<Owner> ownerOf(String key) {
        Matcher name = (isPart(key) ? PART : DATA_FILE).matcher(key);
        return name.matches()
                ? Optional.of(new Owner(Long.parseLong(name.group(1)), name.group(2) != null))
                : Optional.empty();
    }
}
