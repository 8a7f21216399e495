package io.penstock.tests.stored;

import io.penstock.api.PenstockSource;
import io.penstock.tests.stream.Kept;
import io.penstock.tests.stream.KeptChanges;
import io.penstock.tests.stream.UserJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A user's job with a DataStream, SQL on the source, and SQL that follows a backup. It uses only what the manual shows. */
public final class Changelogs {
    private static final String EU = Fixture.filter("eu");

    private Changelogs() {}

    /**
     * Runs on the release that writes the fixtures. Takes the source's URL, the fixture's folder and the number of matching
     * rows, and stops with a savepoint when every sink has them.
     */
    public static void main(String[] arguments) throws Exception {
        Path folder = Path.of(arguments[1]);
        int rows = Integer.parseInt(arguments[2]);
        Path checkpoints = folder.resolve("checkpoints");
        Map<String, String> options = Map.of(
                "execution.checkpointing.dir",
                "file://" + checkpoints,
                "execution.checkpointing.create-subdir",
                "false",
                "execution.checkpointing.num-retained",
                "10000");
        try (UserJob job = define(arguments[0], folder, options).start()) {
            job.await(
                    "every sink has the rows",
                    () -> Stream.of("stream", "picked", "followed")
                            .allMatch(sink -> Kept.rows(job.sinkId(sink)).size() == rows));
            int goal = checkpoints.toFile().list().length + 15;
            job.await(
                    "the log has taken over from the copy",
                    () -> checkpoints.toFile().list().length >= goal);
            Path taken = Path.of(job.stopWithSavepoint(folder).replaceFirst("^file:", ""));
            Files.move(taken, folder.resolve("savepoint"));
        }
        System.exit(0);
    }

    static UserJob define(String url, Path folder, Map<String, String> options) {
        Map<String, String> all = new HashMap<>(options);
        all.put("parallelism.default", "2");
        UserJob job = new UserJob("stored", all);
        job.sql("CREATE CATALOG db WITH ('type' = 'penstock', 'name' = 'stored', 'url' = %s)"
                .formatted(UserJob.literal(url)));
        job.sql("CREATE TEMPORARY VIEW live_orders AS SELECT * FROM db.`%s`.orders /*+ OPTIONS('where' = %s) */"
                .formatted(job.tables().getCatalog("db").orElseThrow().getDefaultDatabase(), UserJob.literal(EU)));
        job.sql(
                "CREATE TEMPORARY TABLE stored_orders (id INT, r STRING, n INT, note STRING, big STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'penstock-backup', 'path' = %s, 'table' = 'orders', 'follow' = 'true')"
                        .formatted(UserJob.literal(folder.resolve("backup"))));
        KeptChanges.attach(
                PenstockSource.of("stored_stream", url).table("orders", EU).addTo(job.environment()),
                job.sinkId("stream"));
        return job.keep("picked", "SELECT * FROM live_orders")
                .keep("summed", "SELECT r, count(*), sum(n) FROM live_orders GROUP BY r")
                .keep("followed", "SELECT * FROM stored_orders");
    }
}
