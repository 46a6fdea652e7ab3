package graft.maven;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A plugin's configuration, evaluated as the plugin would see it. */
final class Parameters {
    private final PluginParameterExpressionEvaluator evaluator;
    private final Xpp3Dom configuration;

    Parameters(MavenSession session, MojoExecution mojo, Object configuration) {
        this(new PluginParameterExpressionEvaluator(session, mojo), (Xpp3Dom) configuration);
    }

    private Parameters(PluginParameterExpressionEvaluator evaluator, Xpp3Dom configuration) {
        this.evaluator = evaluator;
        this.configuration = configuration == null ? new Xpp3Dom("configuration") : configuration;
    }

    /** Null when the parameter is not set or is blank. */
    String text(String name) {
        return text(value(configuration.getChild(name)));
    }

    /** The parameter, else the property that stands in for it. */
    String text(String name, String property) {
        String text = text(name);
        return text != null ? text : text(evaluate("${" + property + "}"));
    }

    boolean isTrue(String name) {
        return Boolean.parseBoolean(text(name));
    }

    List<String> list(String name) {
        List<Object> values = new ArrayList<>();
        Xpp3Dom node = configuration.getChild(name);
        if (node != null && node.getChildCount() > 0) {
            for (Xpp3Dom child : node.getChildren()) {
                values.add(value(child));
            }
        } else {
            Object value = value(node);
            if (value instanceof Collection) {
                values.addAll((Collection<?>) value);
            } else if (value != null) {
                for (String part : value.toString().split(",")) {
                    values.add(part);
                }
            }
        }
        List<String> texts = new ArrayList<>();
        values.stream().map(Parameters::text).filter(text -> text != null).forEach(texts::add);
        return texts;
    }

    /** Reads both {@code <key>value</key>} and {@code <property><name/><value/></property>}. */
    Map<String, String> map(String name) {
        Map<String, String> map = new LinkedHashMap<>();
        for (Parameters entry : children(name)) {
            boolean isPair = entry.text("name") != null;
            String value = isPair ? entry.text("value") : text(value(entry.configuration));
            map.put(isPair ? entry.text("name") : entry.configuration.getName(), value == null ? "" : value);
        }
        return map;
    }

    List<Parameters> children(String name) {
        List<Parameters> children = new ArrayList<>();
        Xpp3Dom node = configuration.getChild(name);
        for (Xpp3Dom child : node == null ? new Xpp3Dom[0] : node.getChildren()) {
            children.add(new Parameters(evaluator, child));
        }
        return children;
    }

    private Object value(Xpp3Dom node) {
        Object value = node == null ? null : evaluate(node.getValue());
        return value != null || node == null ? value : evaluate(node.getAttribute("default-value"));
    }

    private Object evaluate(String expression) {
        try {
            return expression == null || expression.isEmpty() ? null : evaluator.evaluate(expression);
        } catch (ExpressionEvaluationException e) {
            throw new IllegalStateException("cannot evaluate " + expression, e);
        }
    }

    private static String text(Object value) {
        String text = value == null ? "" : value.toString().trim();
        return text.isEmpty() ? null : text;
    }
}
