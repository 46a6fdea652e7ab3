package graft.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.resolution.DependencyResolutionException;

/** Resolves libraries that plugins add to a classpath, from the project's own repositories. */
final class Libraries {
    private final RepositorySystem repositories;
    private final MavenSession session;
    private final MavenProject project;

    Libraries(RepositorySystem repositories, MavenSession session, MavenProject project) {
        this.repositories = repositories;
        this.session = session;
        this.project = project;
    }

    /** The files of the compiler's {@code annotationProcessorPaths}. */
    List<File> processors(List<Parameters> paths) throws DependencyResolutionException {
        List<Dependency> dependencies = new ArrayList<>();
        for (Parameters path : paths) {
            String group = path.text("groupId");
            String name = path.text("artifactId");
            String version = path.text("version") != null ? path.text("version") : managedVersion(group, name);
            List<Exclusion> exclusions = new ArrayList<>();
            for (Parameters exclusion : path.children("exclusions")) {
                exclusions.add(new Exclusion(exclusion.text("groupId"), exclusion.text("artifactId"), "*", "*"));
            }
            Artifact artifact = new DefaultArtifact(group, name, path.text("classifier"), "jar", version);
            dependencies.add(new Dependency(artifact, "runtime", false, exclusions));
        }
        List<File> files = new ArrayList<>();
        resolve(dependencies).forEach(artifact -> files.add(artifact.getFile()));
        return files;
    }

    /** One library and all that it needs. */
    List<Artifact> resolve(String group, String name, String version) throws DependencyResolutionException {
        List<Dependency> dependencies = new ArrayList<>();
        dependencies.add(new Dependency(new DefaultArtifact(group, name, "jar", version), "runtime"));
        return resolve(dependencies);
    }

    private List<Artifact> resolve(List<Dependency> dependencies) throws DependencyResolutionException {
        List<Artifact> artifacts = new ArrayList<>();
        if (!dependencies.isEmpty()) {
            CollectRequest request = new CollectRequest();
            request.setDependencies(dependencies).setRepositories(project.getRemoteProjectRepositories());
            repositories
                    .resolveDependencies(session.getRepositorySession(), new DependencyRequest(request, null))
                    .getArtifactResults()
                    .forEach(result -> artifacts.add(result.getArtifact()));
        }
        return artifacts;
    }

    private String managedVersion(String group, String name) {
        if (project.getDependencyManagement() == null) {
            return null;
        }
        return project.getDependencyManagement().getDependencies().stream()
                .filter(managed -> managed.getGroupId().equals(group) && managed.getArtifactId().equals(name))
                .map(managed -> managed.getVersion())
                .findFirst()
                .orElse(null);
    }
}
