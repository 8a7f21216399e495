package io.penstock.model.access;

import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import io.penstock.model.time.Deadline;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Logs in with a password that may rotate. What {@code password-command} printed serves the connections of the next few
 * seconds, so that a start runs it once; if a server turns that down, the command is asked again at once.
 */
public final class Logins {
    private static final Duration REUSE = Duration.ofSeconds(5);

    // Both maps have an entry for each login in a pipeline file, and no more.
    private static final Map<Password, Recent> RECENT = new ConcurrentHashMap<>();
    private static final Set<Service> OPENED = ConcurrentHashMap.newKeySet();

    /** One of an endpoint's ports, which may each have their own accounts. */
    public record Service(Endpoint endpoint, String protocol) {
        public void opened() {
            Password password = endpoint.password();
            if (password != null && password.canRotate()) {
                OPENED.add(this);
            }
        }

        /** A secret and its server do not change at the same moment, so a login that has worked before is worth retrying. */
        public PenstockException refused(PenstockException failure) {
            return failure.code() == ErrorCode.LOGIN_FAILED && OPENED.contains(this)
                    ? new PenstockException(
                            ErrorCode.UNREACHABLE,
                            failure.getMessage() + " This login has worked before, so its password may be rotating.",
                            failure)
                    : failure;
        }
    }

    @FunctionalInterface
    public interface Attempt<T> {
        T with(@Nullable String password);
    }

    private Logins() {}

    public static <T> T open(Endpoint endpoint, Attempt<T> attempt) {
        Password password = endpoint.password();
        if (password == null || !password.canRotate()) {
            return attempt.with(password == null ? null : password.resolve());
        }
        Service service = new Service(endpoint, "sql");
        try {
            T connection = openRotating(password, attempt);
            service.opened();
            return connection;
        } catch (PenstockException e) {
            throw service.refused(e);
        }
    }

    private static <T> T openRotating(Password password, Attempt<T> attempt) {
        Recent recent = RECENT.computeIfAbsent(password, Recent::new);
        String first = recent.other(null);
        try {
            return attempt.with(first);
        } catch (PenstockException e) {
            String second = e.code() == ErrorCode.LOGIN_FAILED ? recent.other(first) : first;
            if (second.equals(first)) {
                throw e;
            }
            return attempt.with(second);
        }
    }

    private static final class Recent {
        private final Password password;
        private String value = "";
        private Deadline stale = Deadline.after(Duration.ZERO);

        Recent(Password password) {
            this.password = password;
        }

        /** Asks anew if all that it has is the value that was turned down. Other threads wait for the answer. */
        synchronized String other(@Nullable String turnedDown) {
            if (password.origin() != Password.Origin.COMMAND || stale.hasPassed() || value.equals(turnedDown)) {
                value = password.resolve();
                stale = Deadline.after(REUSE);
            }
            return value;
        }
    }
}
