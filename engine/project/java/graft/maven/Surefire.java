package graft.maven;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.SelectorUtils;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** How Surefire would run a module's tests. It is read from the model; the plugin never runs. */
final class Surefire {
    private static final String JUPITER = "org.junit.jupiter";

    private final MavenSession session;
    private final MavenProject project;
    private final Compilation tests;
    private final Parameters parameters;

    private Surefire(MavenSession session, MavenProject project, Compilation tests, Parameters parameters) {
        this.session = session;
        this.project = project;
        this.tests = tests;
        this.parameters = parameters;
    }

    /** Of the first execution that runs tests; null if none does. */
    static Map<String, Object> report(MavenSession session, MavenProject project, Compilation tests, Libraries libraries)
            throws IOException, DependencyResolutionException {
        Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
        for (PluginExecution execution : plugin == null ? new ArrayList<PluginExecution>() : plugin.getExecutions()) {
            MojoExecution mojo = new MojoExecution(plugin, "test", execution.getId());
            Object configuration = execution.getConfiguration() != null ? execution.getConfiguration() : plugin.getConfiguration();
            Parameters parameters = new Parameters(session, mojo, configuration);
            boolean bound = execution.getPhase() == null || execution.getPhase().equals("test");
            boolean skipped = Boolean.parseBoolean(parameters.text("skip", "maven.test.skip"))
                    || Boolean.parseBoolean(parameters.text("skipTests", "skipTests"));
            if (execution.getGoals().contains("test") && bound && !skipped) {
                return new Surefire(session, project, tests, parameters).report(plugin, libraries);
            }
        }
        return null;
    }

    private Map<String, Object> report(Plugin plugin, Libraries libraries) throws IOException, DependencyResolutionException {
        Map<String, Object> report = new LinkedHashMap<>();
        String only = parameters.text("test", "test");
        report.put("version", plugin.getVersion());
        report.put("includes", only != null ? expand(Arrays.asList(only)) : patterns("includes"));
        report.put("excludes", only != null ? new ArrayList<String>() : patterns("excludes"));
        report.put("groups", parameters.text("groups", "groups"));
        report.put("excluded_groups", parameters.text("excludedGroups", "excludedGroups"));
        List<File> suites = new ArrayList<>();
        parameters.list("suiteXmlFiles").stream().filter(suite -> only == null).forEach(suite -> suites.add(file(suite)));
        report.put("suite_files", suites);
        report.put("lacks_vintage", has("junit-jupiter-engine") && !has("junit-vintage-engine") && plugin.getDependencies().isEmpty());
        report.put("arg_line", argLine());
        report.put("assertions", !"false".equals(parameters.text("enableAssertions", "enableAssertions")));
        report.put("properties", systemProperties());
        report.put("environment", parameters.map("environmentVariables"));
        String directory = parameters.text("workingDirectory");
        report.put("working_directory", directory == null ? project.getBasedir() : file(directory));
        report.put("classpath", classpath(libraries));
        report.put("java", parameters.text("jvm", "jvm"));
        return report;
    }

    private boolean has(String library) {
        return tests.artifacts().stream().anyMatch(artifact -> artifact.getArtifactId().equals(library));
    }

    private List<String> patterns(String name) throws IOException {
        List<String> patterns = parameters.list(name);
        String property = parameters.text(name, "surefire." + name);
        if (patterns.isEmpty() && property != null) {
            patterns.add(property);
        }
        String listing = parameters.text(name + "File", "surefire." + name + "File");
        if (listing != null) {
            Files.readAllLines(file(listing).toPath()).stream().filter(line -> !line.trim().startsWith("#")).forEach(patterns::add);
        }
        return expand(patterns);
    }

    /** Splits lists of patterns, and puts the classes that match in the place of each regex. */
    private List<String> expand(List<String> lists) {
        List<String> patterns = new ArrayList<>();
        for (String part : String.join(",", lists).split(",")) {
            String pattern = part.trim();
            String sign = pattern.startsWith("!") ? "!" : "";
            if (pattern.startsWith(sign + "%regex[") && pattern.endsWith("]")) {
                Pattern regex = Pattern.compile(pattern.substring((sign + "%regex[").length(), pattern.length() - 1));
                tests.classes().stream().filter(name -> regex.matcher(name).matches()).forEach(name -> patterns.add(sign + name));
                // Matches no class, but keeps the defaults off should the regex match none either.
                patterns.add(sign + "%regex");
            } else if (!pattern.isEmpty()) {
                patterns.add(pattern);
            }
        }
        return patterns;
    }

    /** With each {@code @{name}} replaced, now that the plugins which set properties have run. */
    private String argLine() {
        String line = parameters.text("argLine", "argLine");
        line = line == null ? "" : line;
        for (String name : project.getProperties().stringPropertyNames()) {
            line = line.replace("@{" + name + "}", project.getProperties().getProperty(name));
        }
        // What is left was meant for a plugin that is off, such as a coverage agent.
        return line.replaceAll("(^|\\s)[@$]\\{[^}]*\\}(?=\\s|$)", " ");
    }

    private Map<Object, Object> systemProperties() throws IOException {
        Map<Object, Object> properties = new TreeMap<>(parameters.map("systemProperties"));
        String listing = parameters.text("systemPropertiesFile", "surefire.systemPropertiesFile");
        if (listing != null && file(listing).isFile()) {
            try (InputStream in = Files.newInputStream(file(listing).toPath())) {
                Properties listed = new Properties();
                listed.load(in);
                properties.putAll(listed);
            }
        }
        properties.putAll(parameters.map("systemPropertyVariables"));
        properties.putAll(session.getUserProperties());
        properties.put("basedir", project.getBasedir());
        properties.put("localRepository", session.getRepositorySession().getLocalRepository().getBasedir());
        return properties;
    }

    private List<File> classpath(Libraries libraries) throws DependencyResolutionException {
        List<String> unwanted = parameters.list("classpathDependencyExcludes");
        List<File> files = new ArrayList<>();
        Map<String, String> versions = new HashMap<>();
        for (Artifact artifact : tests.artifacts()) {
            String id = artifact.getGroupId() + ":" + artifact.getArtifactId();
            if (unwanted.stream().noneMatch(pattern -> SelectorUtils.match(pattern, id))) {
                files.add(artifact.getFile());
                versions.put(id, artifact.getBaseVersion());
            }
        }
        parameters.list("additionalClasspathElements").forEach(element -> files.add(file(element)));
        String api = versions.get(JUPITER + ":junit-jupiter-api");
        if (api != null && !versions.containsKey(JUPITER + ":junit-jupiter-engine")) {
            libraries.resolve(JUPITER, "junit-jupiter-engine", api).stream()
                    .filter(library -> !versions.containsKey(library.getGroupId() + ":" + library.getArtifactId()))
                    .forEach(library -> files.add(library.getFile()));
        }
        return files;
    }

    private File file(String path) {
        return project.getBasedir().toPath().resolve(path).toFile();
    }
}
