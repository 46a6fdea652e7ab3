package graft.maven;

import java.util.Collection;
import java.util.Map;
import java.util.StringJoiner;

/** Writes maps, collections, booleans and null as such, and anything else as a string. */
final class Json {
    private Json() {}

    static String of(Object value) {
        if (value == null || value instanceof Boolean) {
            return String.valueOf(value);
        }
        if (value instanceof Map) {
            StringJoiner object = new StringJoiner(",", "{", "}");
            ((Map<?, ?>) value).forEach((key, item) -> object.add(of(key) + ":" + of(item)));
            return object.toString();
        }
        if (value instanceof Collection) {
            StringJoiner array = new StringJoiner(",", "[", "]");
            ((Collection<?>) value).forEach(item -> array.add(of(item)));
            return array.toString();
        }
        StringBuilder string = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') {
                string.append(String.format("\\u%04x", (int) c));
            } else {
                string.append(c);
            }
        }
        return string.append('"').toString();
    }
}
