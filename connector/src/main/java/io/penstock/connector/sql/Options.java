package io.penstock.connector.sql;

import io.penstock.connector.stream.Login;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;

/** The options that more than one factory takes, and how a refusal reaches whoever typed the statement. */
final class Options {
    static final ConfigOption<String> NAME = text("name");
    static final ConfigOption<String> URL = text("url");
    static final ConfigOption<String> TABLE = text("table");
    static final List<ConfigOption<?>> PASSWORDS =
            List.of(text(Login.PASSWORD), text(Login.PASSWORD_FILE), text(Login.PASSWORD_COMMAND));

    private Options() {}

    static ConfigOption<String> text(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }

    static PenstockException invalid(String message) {
        return new PenstockException(ErrorCode.BAD_OPTION, message);
    }

    static <T> T explained(Supplier<T> work) {
        try {
            return work.get();
        } catch (PenstockException e) {
            throw refusal(e);
        }
    }

    /** The SQL client prints only the innermost cause, so our sentence must be that. */
    static ValidationException refusal(PenstockException reason) {
        ValidationException refusal = new ValidationException(reason.sentence());
        refusal.addSuppressed(reason);
        return refusal;
    }
}
