import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Modifier;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints jdk-types.txt: each package under java.*, then its public top-level types. */
final class ListJdkTypes {
    private ListJdkTypes() {}

    public static void main(String[] args) throws IOException {
        Map<String, String> packages = new TreeMap<>();
        for (Module module : ModuleLayer.boot().modules()) {
            for (ModuleDescriptor.Exports export : module.getDescriptor().exports()) {
                if (!export.isQualified() && export.source().startsWith("java.")) {
                    packages.put(export.source(), publicTypes(module, export.source()));
                }
            }
        }
        packages.forEach((name, types) -> System.out.println(name + " " + types));
    }

    private static String publicTypes(Module module, String pkg) throws IOException {
        Path folder = FileSystems.getFileSystem(URI.create("jrt:/"))
                .getPath("modules", module.getName(), pkg.replace('.', '/'));
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(name -> name.matches("\\w+\\.class"))
                    .map(name -> name.substring(0, name.indexOf('.')))
                    .filter(name -> Modifier.isPublic(Class.forName(module, pkg + "." + name).getModifiers()))
                    .sorted()
                    .collect(Collectors.joining(" "));
        }
    }
}
