package io.penstock.job.pipeline;

import io.penstock.job.engines.Engines;
import io.penstock.job.engines.Streams;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.sources.engine.SourceEngine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline file, read but not yet checked against any server.
 *
 * @param name names the job, and whatever is kept at the source
 * @param copyRowsPerSecond zero for no limit
 * @param followsDdl false stops the job where DDL would have a table copied again
 * @param scopes a file without {@code scopes} has one, with no label
 * @param flink Flink options, by key
 */
public record Pipeline(
        String name,
        Endpoint source,
        long copyRowsPerSecond,
        boolean followsDdl,
        List<PipelineScope> scopes,
        Map<String, String> flink) {
    /** This is short enough for the slot's name, which the server would cut at 63 bytes. */
    public static final int MAX_NAME_LENGTH = 54;

    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]{1," + MAX_NAME_LENGTH + "}");

    /** This folder is within the state directory. */
    public static final String STREAMS_FOLDER = "streams";

    /** Returns the pipeline with the place where its streams keep their local files. A job on a cluster has none. */
    public Pipeline keepingStreamsIn(@Nullable Path folder) {
        return new Pipeline(
                name,
                source,
                copyRowsPerSecond,
                followsDdl,
                scopes.stream()
                        .map(scope -> scope.with(target -> target.keepingStreamsIn(folder)))
                        .toList(),
                flink);
    }

    /** Returns the state directory of the pipeline in that file, unless another is given. */
    public Path usualState(Path file) {
        return file.toAbsolutePath().resolveSibling(".penstock").resolve(name);
    }

    /** Returns whether events go to standard output, which is then no place for anything else. */
    public boolean printsEvents() {
        return scopes.stream()
                .anyMatch(scope -> scope.target() != null
                        && scope.target().endpoint().engine().equals(Streams.STDOUT));
    }

    /** Returns whether the file has {@code scopes}, so that messages should say which one they mean. */
    public boolean namesScopes() {
        return scopes.get(0).label() != null;
    }

    /** Returns null unless a scope has masks. */
    public @Nullable Password maskKey() {
        return scopes.stream()
                .flatMap(scope -> Stream.ofNullable(scope.maskKey()))
                .findFirst()
                .orElse(null);
    }

    public SourceEngine sourceEngine() {
        return Engines.source(source, name);
    }

    /** Says where the rows go, in words for people. */
    public String destinations() {
        return scopes.size() == 1 ? scopes.get(0).destinations() : scopes.size() + " scopes";
    }
}
