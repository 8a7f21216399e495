package io.penstock.connector.stream;

import io.penstock.job.pipeline.EndpointUrl;
import io.penstock.model.access.Endpoint;
import io.penstock.model.access.Password;
import io.penstock.model.error.ErrorCode;
import io.penstock.model.error.PenstockException;
import java.util.List;
import java.util.Map;

/** Reads a source's URL and password from a builder or from SQL options. */
public final class Login {
    public static final String PASSWORD = "password";
    public static final String PASSWORD_FILE = "password-file";
    public static final String PASSWORD_COMMAND = "password-command";

    private Login() {}

    /** Of the options, it reads the three that give a password. */
    public static Endpoint endpoint(String url, Map<String, String> options) {
        Endpoint endpoint = EndpointUrl.parse("source", Login::invalid, url);
        for (String key : List.of(PASSWORD, PASSWORD_FILE, PASSWORD_COMMAND)) {
            String value = options.get(key);
            if (value != null && endpoint.password() != null) {
                throw invalid("it has two passwords. Give only one.");
            } else if (value != null) {
                endpoint = endpoint.withPassword(Password.of(key, value));
            }
        }
        return endpoint;
    }

    static PenstockException invalid(String evidenceAndRemedy) {
        return new PenstockException(ErrorCode.BAD_OPTION, "Cannot use the source: " + evidenceAndRemedy);
    }
}
