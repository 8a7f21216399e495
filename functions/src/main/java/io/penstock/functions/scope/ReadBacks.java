package io.penstock.functions.scope;

import static java.util.Objects.requireNonNull;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.feedback.RowLookup;
import io.penstock.model.memory.HeapShare;
import io.penstock.model.position.Transaction;
import io.penstock.model.row.RowKey;
import io.penstock.model.stream.Element;
import io.penstock.model.stream.Element.Change;
import io.penstock.model.table.TablePlan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gathers read-backs, so that many take one query. From the first change that needs one, elements are held back in their order. On their
 * release, every query is made in a snapshot that sees all of their transactions, so its answer for a key serves each of them.
 */
final class ReadBacks implements AutoCloseable {
    private static final int MAX_HELD = 8192;
    private static final long MAX_HELD_BYTES = HeapShare.READ_BACK.bytes();
    private static final long MAX_ANSWER_BYTES = HeapShare.BATCH.bytes();
    private static final int MAX_ASKED = 2048;

    private record ScopedTable(int scope, long table) {}

    private record ScopedKey(int scope, RowKey key) {
        ScopedTable table() {
            return new ScopedTable(scope, key.table());
        }
    }

    private final Supplier<RowLookup> lookups;
    private final Deque<Element> held = new ArrayDeque<>();
    private long heldBytes;
    private @Nullable RowLookup lookup;

    // These fields last for one release.
    private final Map<ScopedTable, Set<RowKey>> expected = new HashMap<>();
    private final Map<ScopedKey, RowLookup.Result> answers = new HashMap<>();
    private List<Transaction> transactions = List.of();
    private long answerBytes;

    ReadBacks(Supplier<RowLookup> lookups) {
        this.lookups = lookups;
    }

    boolean isHolding() {
        return !held.isEmpty();
    }

    void hold(Element element) {
        held.add(element);
        heldBytes += element instanceof Element.Keyed keyed ? keyed.heapBytes() : 0;
    }

    boolean isFull() {
        return held.size() >= MAX_HELD || heldBytes >= MAX_HELD_BYTES;
    }

    /**
     * Hands on all that is held, and answers {@link #read} meanwhile.
     *
     * @param needsOne by the state as it is now. It is only a guess, which costs a row or a query if it is wrong
     */
    void release(Predicate<Change> needsOne, Consumer<Element> next) {
        Set<RowKey> leaving = new HashSet<>();
        transactions = new ArrayList<>();
        for (Element element : held) {
            if (element instanceof Change change && change.stamp().transaction() != null) {
                expect(change, change.stamp().transaction(), leaving.contains(change.key()) || needsOne.test(change));
            }
            // The state does not know yet that such a row may be gone.
            if (element instanceof Element.Keyed keyed && keyed.row() == null) {
                leaving.add(keyed.key());
            }
        }
        while (!held.isEmpty()) {
            next.accept(held.remove());
        }
        heldBytes = 0;
        expected.clear();

        forgetAnswers();
    }

    /** Answers for a change that is being released. */
    RowLookup.Result read(TablePlan table, Change change) {
        ScopedKey key = new ScopedKey(change.scope(), change.key());
        if (!answers.containsKey(key)) {
            ask(table, key);
        }
        return requireNonNull(answers.get(key));
    }

    /** Lets the lookup give up its snapshot. */
    void tidy() {
        if (lookup != null) {
            lookup.tidy();
        }
    }

    /** A later read opens the lookup again. */
    @Override
    public void close() {
        if (lookup != null) {
            lookup.close();
            lookup = null;
        }
    }

    private void expect(Change change, Transaction transaction, boolean isLikely) {
        if (transactions.isEmpty()
                || !Arrays.equals(transactions.get(transactions.size() - 1).mark(), transaction.mark())) {
            transactions.add(transaction);
        }
        if (isLikely) {
            expected.computeIfAbsent(
                            new ScopedKey(change.scope(), change.key()).table(), first -> new LinkedHashSet<>())
                    .add(change.key());
        }
    }

    private void ask(TablePlan table, ScopedKey first) {
        if (answerBytes > MAX_ANSWER_BYTES) {
            forgetAnswers();
        }
        Set<RowKey> others = expected.computeIfAbsent(first.table(), none -> new HashSet<>());
        others.remove(first.key());
        List<RowKey> keys = Stream.concat(Stream.of(first.key()), others.stream())
                .limit(MAX_ASKED)
                .toList();
        if (lookup == null) {
            lookup = lookups.get();
        }
        try {
            lookup.read(table, keys, transactions).forEach((key, result) -> {
                others.remove(key);
                answers.put(new ScopedKey(first.scope(), key), result);
                answerBytes += result.row() == null ? 0 : result.row().heapBytes();
            });
        } catch (PenstockException e) {
            // The read is ahead of the log. After a restart the source plans the table anew, and so sees that DDL.
            throw e.outdated() == null
                    ? e
                    : new PenstockException(
                            ErrorCode.UNREACHABLE,
                            "Cannot read a row of %s back: the table has just been altered. Run again."
                                    .formatted(table.name()),
                            e);
        }
    }

    private void forgetAnswers() {
        answers.clear();
        answerBytes = 0;
    }
}
