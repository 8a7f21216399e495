package io.penstock.functions.mask;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * A keyed order of the numbers from zero to below a size, so that two values never get one mask. It is a Feistel network of ten rounds, as in NIST's FF1, and
 * walks on from a result that is too large.
 */
record Permutation(Keyed keyed, Keyed.Seed tweak, BigInteger size) {
    /** Each half must fit a long, with room for a sum. */
    private static final int MAX_BITS = 121;

    private static final int ROUNDS = 10;

    /** Among so few numbers, some would by chance stay as they are. */
    private static final int SMALL_BITS = 32;

    private static final int REMEMBERED_BITS = 12;

    /** A radix below 2 to the 22nd, times this, still fits a long. */
    private static final long MAX_GROUP = 1L << 40;

    /** A number in a small permutation. */
    record Place(Permutation cycle, long number) {
        long successor() {
            return cycle.along(number, 1);
        }
    }

    /** Each digit is below its radix. Where they have too many values for a permutation, they are drawn anew, and so many never meet by chance. */
    static int[] ofDigits(Keyed keyed, String shape, int[] digits, int[] radixes) {
        BigInteger size = BigInteger.ONE;
        BigInteger rank = BigInteger.ZERO;
        // Arithmetic on large numbers is slow, so it is done once for a group of digits.
        for (int place = 0; place < digits.length && size.bitLength() <= MAX_BITS; ) {
            long radix = 1;
            long digit = 0;
            for (; place < digits.length && radix < MAX_GROUP; place++) {
                radix *= radixes[place];
                digit = digit * radixes[place] + digits[place];
            }
            size = size.multiply(BigInteger.valueOf(radix));
            rank = rank.multiply(BigInteger.valueOf(radix)).add(BigInteger.valueOf(digit));
        }
        if (size.bitLength() > MAX_BITS) {
            StringBuilder value = new StringBuilder(shape);
            Arrays.stream(digits).forEach(digit -> value.append((char) digit));
            return keyed.draws(keyed.seed("long digits", value.toString()), 0, digits.length, place -> radixes[place]);
        }
        return digitsOf(new Permutation(keyed, keyed.tweak("digits", shape), size).forward(rank), radixes);
    }

    /** A small permutation is a single cycle, and so moves every number. */
    BigInteger forward(BigInteger number) {
        if (size.bitLength() > SMALL_BITS) {
            return walk(number, true);
        }
        return BigInteger.valueOf(
                size.bitLength() > REMEMBERED_BITS
                        ? along(number.longValue(), 1)
                        : keyed.successors().of(new Place(this, number.longValue())));
    }

    BigInteger backward(BigInteger number) {
        return size.bitLength() > SMALL_BITS ? walk(number, false) : BigInteger.valueOf(along(number.longValue(), -1));
    }

    private static int[] digitsOf(BigInteger number, int[] radixes) {
        int[] digits = new int[radixes.length];
        int place = radixes.length - 1;
        for (; number.bitLength() >= Long.SIZE; place--) {
            BigInteger[] split = number.divideAndRemainder(BigInteger.valueOf(radixes[place]));
            number = split[0];
            digits[place] = split[1].intValue();
        }
        for (long rest = number.longValue(); place >= 0; rest /= radixes[place--]) {
            digits[place] = (int) (rest % radixes[place]);
        }
        return digits;
    }

    private long along(long number, int step) {
        return walk(Math.floorMod(walk(number, true) + step, size.longValue()), false);
    }

    /** The permutation must be small. */
    private long walk(long start, boolean forward) {
        int lowBits = size.bitLength() / 2;
        long last = size.longValue() - 1;
        long[] halves = {start & ((1L << lowBits) - 1), start >> lowBits};
        walk(halves, last & ((1L << lowBits) - 1), last >> lowBits, forward);
        return (halves[1] << lowBits) + halves[0];
    }

    private BigInteger walk(BigInteger start, boolean forward) {
        int lowBits = size.bitLength() / 2;
        BigInteger last = size.subtract(BigInteger.ONE);
        long[] halves = {
            start.longValue() & ((1L << lowBits) - 1), start.shiftRight(lowBits).longValue()
        };
        walk(
                halves,
                last.longValue() & ((1L << lowBits) - 1),
                last.shiftRight(lowBits).longValue(),
                forward);
        return BigInteger.valueOf(halves[1]).shiftLeft(lowBits).add(BigInteger.valueOf(halves[0]));
    }

    /** The low half comes first. The other two are the halves of the largest number. */
    private void walk(long[] halves, long lastLow, long lastHigh, boolean forward) {
        long lowBound = 1L << (size.bitLength() / 2);
        do {
            for (int step = 0; step < ROUNDS; step++) {
                int round = forward ? step : ROUNDS - 1 - step;
                int half = round % 2;
                long bound = half == 0 ? lowBound : lastHigh + 1;
                long offset = keyed.draw(tweak, round, halves[1 - half], bound);
                long sum = halves[half] + (forward ? offset : bound - offset);
                halves[half] = sum < bound ? sum : sum - bound;
            }
        } while (halves[1] == lastHigh && halves[0] > lastLow);
    }
}
