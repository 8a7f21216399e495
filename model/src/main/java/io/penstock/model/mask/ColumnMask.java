package io.penstock.model.mask;

import java.io.Serializable;

/**
 * A mask, fitted to its column.
 *
 * @param mask a constant in it is spelled as the source prints it
 */
public record ColumnMask(Mask mask, ValueForm form, Folding folding) implements Serializable {
    /** A reserved name, which takes no mail. */
    public static final String EMAIL_DOMAIN = "@example.com";

    /** The length of a masked address wherever there is room for it. */
    public static final int EMAIL_CHARS = 30;

    /** This leaves 60 bits before the domain. */
    public static final int UNIQUE_EMAIL_CHARS = 26;

    public Mask.Kind kind() {
        return mask.kind();
    }

    /** Returns whether it can give a value of the column's type. */
    public boolean fits() {
        boolean isText = form.family() == ValueForm.Family.TEXT;
        return switch (kind()) {
            case HASH, SCRAMBLE -> form.family() != ValueForm.Family.DATE && form.family() != ValueForm.Family.OTHER;
            case EMAIL -> isText && form.maxChars() > EMAIL_DOMAIN.length();
            case NAME -> isText;
            case SHIFT_DATE -> isText || form.family() == ValueForm.Family.DATE;
            case PATHS -> form.family() == ValueForm.Family.JSON || (isText && form.maxChars() == ValueForm.UNBOUNDED);
            case SET_NULL, KEEP, CONSTANT, DERIVED -> true;
        };
    }

    /** Returns whether values that differ still do. */
    public boolean keepsUnique() {
        return mask.keepsJoins()
                && form.family() != ValueForm.Family.JSON
                && (kind() != Mask.Kind.EMAIL || form.maxChars() >= UNIQUE_EMAIL_CHARS);
    }

    /** Returns whether it gives what the other gives, for any value that both columns hold. */
    public boolean agreesWith(ColumnMask other) {
        return mask.keepsJoins() && mask.equals(other.mask) && room() == other.room();
    }

    /** Returns whether it writes a document anew, which a target may then spell in its own way. */
    public boolean rewritesJson() {
        return kind() == Mask.Kind.PATHS || form.family() == ValueForm.Family.JSON;
    }

    /** Returns a digest, which is stored, of all that decides a masked value but for the key. */
    String digest() {
        return "%s %d %s".formatted(mask, room(), folding.digest());
    }

    /** Returns the column's room, as far as that decides a masked value. */
    private int room() {
        return kind() == Mask.Kind.EMAIL || kind() == Mask.Kind.NAME ? Math.min(form.maxChars(), EMAIL_CHARS) : 0;
    }
}
