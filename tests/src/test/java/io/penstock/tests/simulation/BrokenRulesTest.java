package io.penstock.tests.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Shows that the simulation can fail. Each case breaks one rule in the product's source, compiles that class, and runs seeds on it until one fails. */
@Tag("long")
class BrokenRulesTest {
    private static final int MAX_SEEDS = 20_000;
    private static final List<String> MODULES = List.of("model", "sources", "functions", "sinks", "backup-format");

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            A sink skips what it has; LogRules; skipping = position().contains(open); skipping = false
            A read-back raises the horizon; LogRules; if (horizon != null); if (false)
            A miss behind a copy is a delete; ScopeRules; change.stamp().behindCopy() || repaired; repaired
            A replayed read-back leaves its key unsure; ScopeRules; !stamp.replayed() || !(wasReadBack; true || !(wasReadBack
            A backup gets no key that never matched; Stamper; replayed && backedUp.test(change.key()); replayed
            A miss deletes a new key that is held; ScopeRules; row == null ? sinksHaveIt; row == null ? held && sinksHaveIt
            A TRUNCATE raises the generation; LogEmitter; raise(scopes.id(scope), table); mark(Map.of())
            A departure reaches undone rows; LogEmitter; unsure.add(scope); unsure.clear()
            The log waits for checkpointed chunks; ScopeEnumerator; uncovered.isEmpty(); chunks.isEmpty()
            A chunk leaves out changed keys; TrailingCopy; !changed.contains(row.key()); true
            A chunk sees what has been emitted; TrailingCopy; !reader.sees(reached, since); false
            A TRUNCATE voids the chunk; TrailingCopy; truncated = true; truncated = false
            Rows are whole during a copy; ScopeFunction; change.stamp().copying() ?; false ?
            A difference deletes what is gone; Abridgement; out.addDelete(table, key); {}
            A difference keeps what has changed; RecopyComparison; Arrays.equals(old.cell(DIGEST), first.cell(DIGEST)); true
            A backup's unchecked chunks restart a copy; LogOpener; fence.backupChunks() > own.chunks(); false
            Sinks must hold the checkpoint's copy; LogOpener; || !record.isFollowed(); || false
            A failed scope is given its backlog again; ScopeWorker; backlog.rewind(); backlog.forgetTaken()
            A backlog is stored with the checkpoint; ScopeWorker; stored == null, base; false, base
            A child can come before its parent; KnownRows; strays.noteDropped(value); strays.hashCode()
            A parent can be deleted and put back; Strays; || noted[placeOf(~Long; || false && noted[placeOf(~Long
            Only a trusted key spares a read; Intake; isInserted && edge.link.trusted(); isInserted
            Only a known key spares a read; KnownRows; edge.endsAtKey && watch.rows > 0; watch.rows > 0
            A snapshot sees every earlier change; Snapshots; unseen.add(transaction); unseen.clear()
            A snapshot sees the log before a copy; Snapshots; unlogged = position; unlogged = null
            Nothing is released before the horizon; ScopeLinker; if (readAhead ||; if (false ||
            Nothing is released before the sinks; ScopeLinker; sinksAhead.addAll(sinks); sinksAhead.clear()
            A held scope is not live; LogRules; standing().hold(true); standing().hold(false)
            A sink skips the releases that it has; LogRules; linking.number() <= lastRelease || streamBehind != null; false
            A partial change can move a row in; Intake; known != null || mayEnter(; known != null || false && mayEnter(
            A row that nobody has whole is read; link/Ledger; && !isWhole &&; && false &&
            Counts are not believed on a cycle; KnownRows; watch.offers == 0 || edge.cyclic; watch.offers == 0
            Keys of an undone run are unsure; Recovery; fence.release() <= scope.lastRelease(); true
            A journal that is too short means a copy; Linker; if (!Recovery.doubtUndone(; if (false & !Recovery.doubtUndone(
            A row from before DDL gets the new shape; LogEmitter; return older == null; return older == older
            Old rows get the default of a new column; Alteration; allFills.keySet().retainAll(delivered); allFills.clear()
            A child of a missing parent is read; Searches; intake.noteMissing(edge, value); intake.hashCode()
            A child of a parent put back is read; Intake; if (isNew) {; if (false) {
            """)
    void theSimulationCatchesItWhenBroken(
            String rule, String className, String right, String wrong, @TempDir Path classes) throws Exception {

        Path file = sourceOf(className);
        String source = Files.readString(file);
        assertThat(source).as("the code of the rule").containsOnlyOnce(right);
        Path broken = Files.writeString(classes.resolve(file.getFileName()), source.replace(right, wrong));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", classes.toString(), broken.toString()))
                .isZero();
        Method run =
                new BrokenProduct(classes).loadClass(Simulation.class.getName()).getMethod("run", long.class);

        long seed = LongStream.range(0, MAX_SEEDS)
                .filter(each -> fails(run, each))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No seed catches it"));

        System.out.printf("%s: caught by the seed %d%n", rule, seed);
        assertThatCode(() -> Simulation.run(seed))
                .as("the same seed, with the rule unbroken")
                .doesNotThrowAnyException();
    }

    private static boolean fails(Method run, long seed) {
        try {
            run.invoke(null, seed);
            return false;
        } catch (ReflectiveOperationException e) {
            assertThat(e.getCause()).isInstanceOf(AssertionError.class);
            return true;
        }
    }

    private static Path sourceOf(String className) throws IOException {
        List<Path> found = new ArrayList<>();
        for (String module : MODULES) {
            try (Stream<Path> files = Files.walk(Path.of(System.getProperty("penstock.home"), module, "src/main"))) {
                files.filter(file -> file.endsWith(className + ".java")).forEach(found::add);
            }
        }
        assertThat(found).hasSize(1);
        return found.get(0);
    }

    /** Loads the product and the simulation anew, with the classes of a folder in place of their own. */
    private static final class BrokenProduct extends ClassLoader {
        private final Path classes;

        BrokenProduct(Path classes) {
            super(BrokenRulesTest.class.getClassLoader());
            this.classes = classes;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            Class<?> loaded = name.startsWith("io.penstock.") ? findLoadedClass(name) : super.loadClass(name, resolve);
            if (loaded != null) {
                return loaded;
            }
            String file = name.replace('.', '/') + ".class";
            try (InputStream in = Files.exists(classes.resolve(file))
                    ? Files.newInputStream(classes.resolve(file))
                    : getParent().getResourceAsStream(file)) {
                byte[] bytes = in.readAllBytes();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }
    }
}
