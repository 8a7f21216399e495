package io.penstock.backup.parquet.codec;

import io.penstock.backup.parquet.page.ParquetTypes;
import io.penstock.backup.parquet.page.PlainValues;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.format.SchemaElement;

/** Decimals of 19 to 38 digits, as 128 bits. An unsigned 64-bit key is one, so this too does without BigDecimal. */
final class WideDecimalCodec implements CellCodec {
    private static final long LOW_HALF = 0xffff_ffffL;
    private static final int GROUP_DIGITS = 9;
    private static final long GROUP = 1_000_000_000;
    private static final int MAX_DIGITS = 5 * GROUP_DIGITS;

    private final int precision;
    private final int scale;
    private final CellScanner in = new CellScanner();

    WideDecimalCodec(int precision, int scale) {
        this.precision = precision;
        this.scale = scale;
    }

    @Override
    public SchemaElement type() {
        return ParquetTypes.decimal(ParquetTypes.wide(), precision, scale);
    }

    @Override
    public Fit write(byte[] cell, PlainValues out) {
        Int128 value = new Int128();
        boolean negative = in.start(cell).skip('-');
        in.require(in.atDigit());
        in.skipZeros();
        for (int index = 0; index < precision - scale && in.atDigit(); index++) {
            value.appendDigit(in.digitOrZero());
        }
        in.require(!in.atDigit());
        in.skip('.');
        for (int index = 0; index < scale; index++) {
            value.appendDigit(in.digitOrZero());
        }
        in.skipZeros();
        if (!in.finish()) {
            return Fit.NONE;
        }
        if (negative) {
            value.negate();
        }
        // Parquet wants these big-endian, unlike its other numbers.
        out.room(ParquetTypes.WIDE_BYTES).putLong(Long.reverseBytes(value.high)).putLong(Long.reverseBytes(value.low));
        return Arrays.equals(print(value), cell) ? Fit.EXACT : Fit.RESPELLED;
    }

    @Override
    public byte[] read(ByteBuffer page) {
        Int128 value = new Int128();
        value.high = Long.reverseBytes(page.getLong());
        value.low = Long.reverseBytes(page.getLong());
        return print(value);
    }

    /** Uses the value up. */
    private byte[] print(Int128 value) {
        int sign = value.high < 0 ? 1 : 0;
        if (sign > 0) {
            value.negate();
        }
        byte[] digits = new byte[MAX_DIGITS];
        int point = MAX_DIGITS - scale;
        int first = MAX_DIGITS;
        while (first >= point || (value.high | value.low) != 0) {
            first -= GROUP_DIGITS;
            Digits.put(value.removeGroup(), digits, first, GROUP_DIGITS);
        }
        while (first < point - 1 && digits[first] == '0') {
            first++;
        }
        byte[] text = new byte[sign + MAX_DIGITS - first + (scale > 0 ? 1 : 0)];
        if (sign > 0) {
            text[0] = '-';
        }
        System.arraycopy(digits, first, text, sign, point - first);
        if (scale > 0) {
            text[text.length - scale - 1] = '.';
            System.arraycopy(digits, point, text, text.length - scale, scale);
        }
        return text;
    }

    private static final class Int128 {
        long high;
        long low;

        void appendDigit(int digit) {
            long lower = 10 * (low & LOW_HALF) + digit;
            long upper = 10 * (low >>> Integer.SIZE) + (lower >>> Integer.SIZE);
            high = 10 * high + (upper >>> Integer.SIZE);
            low = upper << Integer.SIZE | (lower & LOW_HALF);
        }

        /** Takes the last nine digits off a positive value, by long division. */
        long removeGroup() {
            long upper = (high % GROUP) << Integer.SIZE | low >>> Integer.SIZE;
            long lower = (upper % GROUP) << Integer.SIZE | (low & LOW_HALF);
            high /= GROUP;
            low = (upper / GROUP) << Integer.SIZE | lower / GROUP;
            return lower % GROUP;
        }

        void negate() {
            low = -low;
            high = low == 0 ? -high : ~high;
        }
    }
}
