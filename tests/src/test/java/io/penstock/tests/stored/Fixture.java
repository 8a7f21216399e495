package io.penstock.tests.stored;

import io.penstock.tests.servers.Folders;
import io.penstock.tests.support.Cli;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A job that an earlier release ran and ended. Each has the tables orders and parts, and keeps the orders of the EU. */
enum Fixture {
    ONE_SCOPE_SAVEPOINT(2, List.of("eu")),
    /** Killed with a backup window open, and with the target ahead of the checkpoint. */
    ONE_SCOPE_CHECKPOINT(1, List.of("eu")),
    SCOPES_SAVEPOINT(1, List.of("eu", "us")),
    /** Killed with a backup window open, and with the targets ahead of the checkpoint. */
    SCOPES_CHECKPOINT(2, List.of("eu", "us")),
    /** Killed when a checkpoint covered all of the orders and some of the parts. */
    FIRST_COPY(2, List.of("eu")),
    /** A pipeline with only a backup, and the savepoint of a {@link Changelogs} job that reads the source and that backup. */
    CHANGELOGS(1, List.of());

    static final Path STATES = Cli.HOME.resolve("tests/src/test/resources/states/0.1");

    final int parallelism;
    /** The regions that have a target. */
    final List<String> regions;

    Fixture(int parallelism, List<String> regions) {
        this.parallelism = parallelism;
        this.regions = regions;
    }

    static String filter(String region) {
        return "r = '%s'".formatted(region.toUpperCase(Locale.ROOT));
    }

    /** The name of its folder, its pipeline and its source database. */
    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Writes the pipeline file, with the given keys under source and flink beside the fixture's own. */
    Path pipelineFile(Site site, Path folder, String onSource, String onFlink) {
        StringBuilder text =
                new StringBuilder("name: %s\nsource: {url: '%s', %s}\nflink: {parallelism.default: %d, %s}\n"
                        .formatted(label(), site.source(this).urlWithoutTls(), onSource, parallelism, onFlink));
        if (regions.size() > 1) {
            text.append("scopes:\n");
            regions.forEach(region -> text.append("  " + region + ":\n")
                    .append(scope(site, region).indent(4)));
        } else {
            text.append(scope(site, "eu"));
        }
        return Folders.write(folder.resolve("pipeline.yaml"), text.toString());
    }

    private String scope(Site site, String region) {
        return "tables: {orders: \"%s\", parts: }\n".formatted(filter(region))
                + (regions.isEmpty()
                        ? ""
                        : "target: {url: '%s'}\n"
                                .formatted(site.target(this, region).urlWithoutTls()))
                + (region.equals("eu") ? "backup: {path: backup}\n" : "");
    }
}
