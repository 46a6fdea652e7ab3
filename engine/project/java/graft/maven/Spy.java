package graft.maven;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

/** Watches a build, and writes what graft needs to know of it to the file {@code graft.report}. */
public final class Spy extends AbstractEventSpy {
    // Maven sets these two, as components.xml asks.
    private RepositorySystem repositories;
    private ToolchainManager toolchains;

    private final Map<String, Compilation> compilations = new HashMap<>();
    private final List<Object> modules = new ArrayList<>();
    private Path report;
    private String failure;

    @Override
    public void init(Context context) throws IOException {
        Map<?, ?> properties = (Map<?, ?>) context.getData().get("userProperties");
        report = Paths.get((String) properties.get("graft.report"));
        // That the file exists tells graft that Maven itself started.
        write();
    }

    @Override
    public void onEvent(Object event) {
        // The resolver's threads send events while we wait for them, so theirs must take no lock.
        if (event instanceof ExecutionEvent) {
            onExecution((ExecutionEvent) event);
        }
    }

    private synchronized void onExecution(ExecutionEvent event) {
        try {
            watch(event);
        } catch (Exception | LinkageError e) {
            // Maven would only log it, and graft would go on with half a description.
            failure = failure == null ? e.toString() : failure;
        }
    }

    @Override
    public synchronized void close() throws IOException {
        write();
    }

    private void watch(ExecutionEvent event) throws Exception {
        MavenProject project = event.getProject();
        MojoExecution mojo = event.getMojoExecution();
        if (event.getType() == ExecutionEvent.Type.ProjectSucceeded) {
            modules.add(describe(event.getSession(), project));
        } else if (mojo != null && mojo.getArtifactId().equals("maven-compiler-plugin")) {
            String key = project.getId() + mojo.getGoal();
            Compilation known = compilations.get(key);
            if (event.getType() == ExecutionEvent.Type.MojoStarted) {
                Libraries libraries = new Libraries(repositories, event.getSession(), project);
                Compilation next = new Compilation(event.getSession(), project, mojo, libraries);
                if (known == null || next.outranks(known)) {
                    compilations.put(key, next);
                }
            } else if (event.getType() == ExecutionEvent.Type.MojoSucceeded && known != null) {
                known.finish(mojo);
            }
        }
    }

    private Map<String, Object> describe(MavenSession session, MavenProject project) throws Exception {
        Compilation main = compilations.get(project.getId() + "compile");
        Compilation test = compilations.get(project.getId() + "testCompile");
        // Maven 4 throws when asked from outside a plugin, so ask only where there can be an answer.
        boolean chooses = project.getPlugin("org.apache.maven.plugins:maven-toolchains-plugin") != null;
        Toolchain toolchain = chooses ? toolchains.getToolchainFromBuildContext("jdk", session) : null;
        Map<String, Object> module = new LinkedHashMap<>();
        module.put("name", project.getArtifactId());
        module.put("directory", project.getBasedir());
        module.put("build_directory", project.getBuild().getDirectory());
        module.put("toolchain_javac", toolchain == null ? null : toolchain.findTool("javac"));
        module.put("main", main == null ? null : main.report());
        module.put("test", test == null ? null : test.report());
        Libraries libraries = new Libraries(repositories, session, project);
        module.put("testing", test == null ? null : Surefire.report(session, project, test, libraries));
        return module;
    }

    private void write() throws IOException {
        Map<String, Object> build = new LinkedHashMap<>();
        build.put("failure", failure);
        build.put("java_home", System.getProperty("java.home"));
        build.put("modules", modules);
        Files.write(report, Json.of(build).getBytes(StandardCharsets.UTF_8));
    }
}
