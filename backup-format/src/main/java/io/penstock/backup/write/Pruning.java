package io.penstock.backup.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.backup.Backup;
import io.penstock.backup.Damage;
import io.penstock.backup.Label;
import io.penstock.backup.Link;
import io.penstock.backup.ObjectNames;
import io.penstock.backup.chain.Chain;
import io.penstock.backup.chain.ChainStretch;
import io.penstock.backup.chain.Goal;
import io.penstock.backup.manifest.Manifest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Deletes what no kept restore point needs. The new floor is stored first, and readers go by that alone; so a kill at any
 * moment only leaves files for the next time.
 *
 * @param floor the oldest window that can still be restored
 * @param keys the objects that go
 */
public record Pruning(long floor, List<String> keys) {
    /** Keeps the goal's restore point, and every later one. Whatever is kept must pass the guard. */
    public static Pruning plan(Backup backup, Goal keepFrom) {
        Chain chain = Chain.of(backup);
        try {
            ObjectNames.Owner base = baseFor(keepFrom, chain, backup);
            ChainStretch kept = chain.walk(base, Goal.NEWEST);
            return new Pruning(
                    base.window(), doomed(backup, base.window(), kept.last().window()));
        } catch (Damage damage) {
            throw damage.refusal(backup.location(), "Nothing was pruned.");
        }
    }

    /** Answers without reading any data file. */
    static boolean raisesFloor(Backup backup, Goal keepFrom) {
        Chain chain = Chain.of(backup);
        return !baseFor(keepFrom, chain, backup).equals(chain.oldestBase());
    }

    public void carryOut(Backup backup) {
        if (floor > 0) {
            backup.store().replace(ObjectNames.numbered(ObjectNames.FLOORS, floor), "{\"format\":1}\n".getBytes(UTF_8));
        }
        keys.forEach(backup.store()::delete);
    }

    private static ObjectNames.Owner baseFor(Goal keepFrom, Chain chain, Backup backup) {
        return chain.bases().stream()
                .filter(owner -> owner.compacted()
                        && owner.window() > 0
                        && owner.window() <= keepFrom.window()
                        && serves(backup.read(owner).manifest(), keepFrom))
                .findFirst()
                .orElse(chain.oldestBase());
    }

    private static boolean serves(Manifest compaction, Goal keepFrom) {
        return compaction.end().live() && compaction.times().lastCommit() <= keepFrom.millis();
    }

    /** The floor's own manifest stays, since it may be the job's parent. */
    private static List<String> doomed(Backup backup, long floor, long tip) {
        List<String> keys = new ArrayList<>();
        for (String folder : List.of(ObjectNames.WINDOWS, ObjectNames.COMPACTIONS, ObjectNames.FLOORS)) {
            backup.numbersIn(folder).stream()
                    .filter(number -> number < floor)
                    .forEach(number -> keys.add(ObjectNames.numbered(folder, number)));
        }
        Label.all(backup).stream()
                .filter(label -> label.window() < floor)
                .map(Label::key)
                .forEach(keys::add);
        List<Long> compactions = backup.numbersIn(ObjectNames.COMPACTIONS);
        Map<ObjectNames.Owner, List<String>> files = new LinkedHashMap<>();
        backup.store()
                .list(ObjectNames.DATA)
                .forEach(key -> ObjectNames.ownerOf(key)
                        .ifPresent(owner -> files.computeIfAbsent(owner, any -> new ArrayList<>())
                                .add(key)));
        Set<String> listed = new HashSet<>();
        LongStream.rangeClosed(floor, tip)
                .forEach(window -> addListed(backup.window(window), window > floor || floor == 0, listed));
        compactions.stream()
                .filter(window -> window >= floor)
                .forEach(window -> addListed(backup.read(new ObjectNames.Owner(window, true)), true, listed));
        files.forEach((owner, paths) -> {
            // Where there is no manifest yet, one may still come to list them.
            if (owner.window() < floor
                    || (owner.compacted() ? compactions.contains(owner.window()) : owner.window() <= tip)) {
                paths.stream().filter(path -> !listed.contains(path)).forEach(keys::add);
            }
        });
        return keys;
    }

    /** A manifest's parts can lie in the folder of any window before it. */
    private static void addListed(Link link, boolean withFiles, Set<String> listed) {
        listed.addAll(link.parts());
        if (withFiles) {
            link.manifest().files().forEach(file -> listed.add(file.path()));
        }
    }
}
