package graft.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.DirectoryScanner;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** One execution of the compiler plugin, over a module's sources or over its tests. */
final class Compilation {
    private final MojoExecution mojo;
    private final Parameters parameters;
    private final boolean isTest;
    private boolean compilesClasses;
    private final List<Artifact> artifacts = new ArrayList<>();
    private final List<String> roots;
    private final File output;
    /** Classes that were in the output folder beforehand: resources, or another compiler's. */
    private final Set<String> foreignClasses;
    private final Map<String, Object> report = new LinkedHashMap<>();

    /** Call as the execution starts, when the project's artifacts are those of its scope. */
    Compilation(MavenSession session, MavenProject project, MojoExecution mojo, Libraries libraries)
            throws DependencyResolutionException {
        this.mojo = mojo;
        parameters = new Parameters(session, mojo, mojo.getConfiguration());
        isTest = mojo.getGoal().equals("testCompile");
        roots = parameters.list("compileSourceRoots");
        output = new File(isTest ? project.getBuild().getTestOutputDirectory() : project.getBuild().getOutputDirectory());
        foreignClasses = new HashSet<>(classes());
        List<File> classpath = new ArrayList<>();
        for (Artifact artifact : project.getArtifacts()) {
            if (artifact.getArtifactHandler().isAddedToClasspath() && artifact.getFile() != null) {
                artifacts.add(artifact);
                classpath.add(artifact.getFile());
            }
        }
        report.put("roots", roots);
        report.put("output", output);
        report.put("classpath", classpath);
        report.put("encoding", parameters.text("encoding"));
        report.put("release", level("release", "testRelease"));
        report.put("source", level("source", "testSource"));
        report.put("target", level("target", "testTarget"));
        report.put("options", options());
        report.put("processor_path", libraries.processors(parameters.children("annotationProcessorPaths")));
        report.put("processor_output", parameters.text(isTest ? "generatedTestSourcesDirectory" : "generatedSourcesDirectory"));
        report.put("excluded_sources", excludedSources());
        report.put("forked_javac", parameters.isTrue("fork") ? parameters.text("executable") : null);
    }

    /** Other executions compile extras, such as a module's declaration or a multi-release jar's classes. */
    boolean outranks(Compilation other) {
        boolean isDefault = mojo.getExecutionId().startsWith("default-");
        return compilesClasses && (isDefault || !other.compilesClasses);
    }

    /** Notes which classes were compiled, if {@code finished} is this execution. */
    void finish(MojoExecution finished) {
        if (finished == mojo) {
            List<String> compiled = classes();
            compiled.removeIf(name -> foreignClasses.contains(name) && !hasSource(name));
            report.put("compiled_classes", compiled);
        }
    }

    Map<String, Object> report() {
        return report;
    }

    List<Artifact> artifacts() {
        return artifacts;
    }

    /** The class files in the output folder, relative to it. */
    List<String> classes() {
        return scan(output, Collections.singletonList("**/*.class"), Collections.emptyList());
    }

    private boolean hasSource(String classFile) {
        String source = classFile.replaceFirst("(\\$[^/]*)?\\.class$", ".java");
        return roots.stream().anyMatch(root -> new File(root, source).isFile());
    }

    private String level(String name, String testName) {
        return isTest && parameters.text(testName) != null ? parameters.text(testName) : parameters.text(name);
    }

    private List<String> options() {
        List<String> options = new ArrayList<>();
        String[][] switches = {
            {"debug", "-g"}, {"parameters", "-parameters"}, {"enablePreview", "--enable-preview"}, {"failOnWarning", "-Werror"}
        };
        for (String[] option : switches) {
            if (parameters.isTrue(option[0])) {
                options.add(option[1]);
            }
        }
        if (!parameters.isTrue("showWarnings") && !parameters.isTrue("failOnWarning")) {
            options.add("-nowarn");
        }
        if (parameters.text("proc") != null) {
            options.add("-proc:" + parameters.text("proc"));
        }
        if (!parameters.list("annotationProcessors").isEmpty()) {
            options.add("-processor");
            options.add(String.join(",", parameters.list("annotationProcessors")));
        }
        boolean ownMap = isTest && !parameters.map("testCompilerArguments").isEmpty();
        parameters.map(ownMap ? "testCompilerArguments" : "compilerArguments").forEach((key, value) -> {
            String option = key.startsWith("-") ? key : "-" + key;
            if (value.isEmpty()) {
                options.add(option);
            } else if (option.startsWith("-A")) {
                options.add(option + "=" + value);
            } else {
                options.addAll(Arrays.asList(option, value));
            }
        });
        if (level("compilerArgument", "testCompilerArgument") != null) {
            options.add(level("compilerArgument", "testCompilerArgument"));
        }
        options.addAll(parameters.list("compilerArgs"));
        return options;
    }

    private List<File> excludedSources() {
        List<String> includes = parameters.list(isTest ? "testIncludes" : "includes");
        List<String> excludes = parameters.list(isTest ? "testExcludes" : "excludes");
        List<File> excluded = new ArrayList<>();
        for (String root : roots) {
            List<String> sources = scan(new File(root), Collections.singletonList("**/*.java"), Collections.emptyList());
            Set<String> included = new HashSet<>(scan(new File(root), includes, excludes));
            for (String source : sources) {
                boolean isDeclaration = source.equals("module-info.java");
                compilesClasses |= included.contains(source) && !isDeclaration;
                if (!included.contains(source) && !isDeclaration) {
                    excluded.add(new File(root, source));
                }
            }
        }
        return excluded;
    }

    private static List<String> scan(File folder, List<String> includes, List<String> excludes) {
        if (!folder.isDirectory()) {
            return new ArrayList<>();
        }
        DirectoryScanner scanner = new DirectoryScanner();
        scanner.setBasedir(folder);
        scanner.setIncludes(includes.isEmpty() ? null : includes.toArray(new String[0]));
        scanner.setExcludes(excludes.toArray(new String[0]));
        scanner.scan();
        List<String> files = new ArrayList<>(Arrays.asList(scanner.getIncludedFiles()));
        Collections.sort(files);
        return files;
    }
}
