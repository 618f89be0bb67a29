package dev.agentharness.skills.packages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.agentharness.skills.sandbox.Folders;
import dev.agentharness.skills.sandbox.Sandbox;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.LocalDateTime;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/**
 * Moves a package as one zip file, to machines with no network. The sums in it show damage. They are no signature: compare
 * the bundle's own SHA-256 with a trusted one to know who made it.
 */
public final class Bundles {
    /** The most that a bundle may unpack to, unless another limit is given. */
    public static final long MAX_BYTES = 256L << 20;

    private static final String VERSIONS = ".versions";

    private Bundles() {}

    /** Writes {@code NAME-VERSION.zip} into a folder, without hidden files. The same package gives the same bytes. */
    public static Path pack(Path packageFolder, Path into) throws IOException {
        SkillPackage source = SkillPackage.load(packageFolder);
        String version = source.version()
                .orElseThrow(() -> new PackageException(
                        packageFolder, "needs a \"version\" in " + Manifest.FILE + " to be packed"));
        List<String> files = source.files();
        refuseLinksLeftOut(source, files);
        Path bundle = Files.createDirectories(into).resolve(source.name() + "-" + version + ".zip");
        Path partial = into.resolve("." + UUID.randomUUID());
        try {
            try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(partial))) {
                StringBuilder sums = new StringBuilder();
                for (String file : files) {
                    String name = source.name() + "/" + file;
                    zip.putNextEntry(entry(BundleReader.checkName(bundle, name)));
                    try (InputStream in = Files.newInputStream(source.root().resolve(file))) {
                        sums.append(BundleReader.copy(in, zip, count -> {}))
                                .append("  ")
                                .append(name)
                                .append('\n');
                    }
                }
                zip.putNextEntry(entry(BundleReader.SUMS));
                zip.write(sums.toString().getBytes(UTF_8));
            }
            return Files.move(partial, bundle, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private static void refuseLinksLeftOut(SkillPackage source, List<String> files) throws IOException {
        try (Stream<Path> all = Files.walk(source.root())) {
            for (Path link : all.filter(Files::isSymbolicLink).toList()) {
                String path = SkillPackage.slashed(source.root().relativize(link));
                if (!files.contains(path) && !("/" + path).contains("/.")) {
                    throw new PackageException(link, "is a link to something other than a file inside the package");
                }
            }
        }
    }

    private static ZipEntry entry(String name) {
        ZipEntry entry = new ZipEntry(name);
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        return entry;
    }

    /**
     * Checks names, size and sums, and writes nothing.
     *
     * @return the package's name
     * @throws PackageException saying what is wrong
     */
    public static String verify(Path bundle) throws IOException {
        try (ZipFile zip = BundleReader.open(bundle)) {
            return new BundleReader(bundle, zip, MAX_BYTES).read(null);
        }
    }

    public static SkillPackage install(Path bundle, Path folder, Sandbox sandbox)
            throws IOException, InterruptedException {
        return install(bundle, folder, sandbox, MAX_BYTES);
    }

    /**
     * Verifies a bundle, unpacks it aside, checks it, runs its smoke command, and then switches to it in one step. The
     * package's folder is a link into {@code .versions}, where the version before stays for whoever has it loaded.
     */
    public static SkillPackage install(Path bundle, Path folder, Sandbox sandbox, long maxBytes)
            throws IOException, InterruptedException {
        try (ZipFile zip = BundleReader.open(bundle)) {
            String name = new BundleReader(bundle, zip, maxBytes).read(null);
            Path installed = folder.resolve(name);
            if (Files.exists(installed, LinkOption.NOFOLLOW_LINKS) && !Files.isSymbolicLink(installed)) {
                throw new PackageException(
                        installed, "exists, and was not installed from a bundle. Move it away first");
            }
            Path home = Files.createDirectories(folder.resolve(VERSIONS)).resolve(name + "-" + UUID.randomUUID());
            if (Files.isSymbolicLink(folder.resolve(VERSIONS))) {
                throw new PackageException(folder.resolve(VERSIONS), "must not be a link");
            }
            boolean switched = false;
            try {
                new BundleReader(bundle, zip, maxBytes).read(home);
                SkillPackage.load(home.resolve(name)).smokeTest(sandbox);
                Files.move(
                        Files.createSymbolicLink(home.resolve(".link"), folder.relativize(home.resolve(name))),
                        installed,
                        StandardCopyOption.ATOMIC_MOVE);
                switched = true;
            } finally {
                if (!switched) {
                    Folders.delete(home);
                }
            }
            return SkillPackage.load(installed);
        }
    }
}
