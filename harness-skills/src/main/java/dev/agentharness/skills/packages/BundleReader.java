package dev.agentharness.skills.packages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.agentharness.core.json.Json;
import dev.agentharness.core.store.Hashes;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** One pass through a bundle that trusts nothing in it. */
final class BundleReader {
    static final String SUMS = "SHA256SUMS";

    private static final int MAX_FILES = 20_000;
    private static final Pattern SAFE_PART = Pattern.compile("[^./\\\\:\\p{Cntrl}][^/\\\\:\\p{Cntrl}]*");
    private static final Pattern SUM_LINE = Pattern.compile("([0-9a-f]{64}) [ *](.+)");

    private final Path bundle;
    private final ZipFile zip;
    private final long maxBytes;
    private long bytes;

    BundleReader(Path bundle, ZipFile zip, long maxBytes) {
        this.bundle = bundle;
        this.zip = zip;
        this.maxBytes = maxBytes;
    }

    static ZipFile open(Path bundle) throws IOException {
        try {
            return new ZipFile(bundle.toFile());
        } catch (ZipException | EOFException e) {
            throw new PackageException(bundle, "is not a whole zip file: " + e.getMessage());
        }
    }

    /** No part may start with a dot, which rules out ".." too. */
    static String checkName(Path bundle, String name) {
        if (!Stream.of(name.split("/", -1)).allMatch(SAFE_PART.asMatchPredicate())) {
            throw new PackageException(bundle, "has an unsafe path: " + Json.tree(name));
        }
        return name;
    }

    /** Copies a stream, and returns its SHA-256. */
    static String copy(InputStream in, OutputStream out, IntConsumer counted) throws IOException {
        MessageDigest digest = Hashes.sha256();
        byte[] buffer = new byte[16 << 10];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            counted.accept(count);
            digest.update(buffer, 0, count);
            out.write(buffer, 0, count);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    /** Verifies everything, unpacking it on the way unless {@code into} is null. Returns the package's name. */
    String read(@Nullable Path into) throws IOException {
        if (zip.size() > MAX_FILES) {
            throw new PackageException(bundle, "has over " + MAX_FILES + " files");
        }
        // The declared sizes refuse an honest bundle at once. Counting what is read refuses one that lies.
        zip.stream().forEach(entry -> count(Math.min(maxBytes + 1, Math.max(0, entry.getSize()))));
        bytes = 0;
        try {
            Map<String, String> sums = sums();
            String name = sums.keySet().stream().findFirst().orElse("").split("/", -1)[0];
            if (!name.matches(SkillPackage.NAME)
                    || !sums.containsKey(name + "/" + SkillPackage.FILE)
                    || !sums.keySet().stream().allMatch(path -> path.startsWith(name + "/"))) {
                throw new PackageException(bundle, "must hold one folder, with a " + SkillPackage.FILE);
            }
            for (ZipEntry entry : zip.stream()
                    .filter(each -> !each.isDirectory() && !each.getName().equals(SUMS))
                    .toList()) {
                readFile(entry, sums.remove(checkName(bundle, entry.getName())), into);
            }
            if (!sums.isEmpty()) {
                throw new PackageException(
                        bundle, "lacks " + sums.keySet().iterator().next());
            }
            return name;
        } catch (ZipException | EOFException e) {
            throw new PackageException(bundle, "is damaged: " + e.getMessage());
        }
    }

    private void readFile(ZipEntry entry, @Nullable String sum, @Nullable Path into) throws IOException {
        if (sum == null) {
            throw new PackageException(bundle, "has " + entry.getName() + " twice, or without a sum");
        }
        Path file = into == null ? null : into.resolve(entry.getName());
        if (file != null) {
            Files.createDirectories(requireNonNull(file.getParent()));
        }
        try (InputStream in = zip.getInputStream(entry);
                OutputStream out = file == null
                        ? OutputStream.nullOutputStream()
                        : Files.newOutputStream(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.DSYNC)) {
            if (!copy(in, out, this::count).equals(sum)) {
                throw new PackageException(bundle, "has a wrong SHA-256 for " + entry.getName());
            }
        }
        if (file != null && isProgram(file)) {
            file.toFile().setExecutable(true, false);
        }
    }

    /** Java's zip files keep no permissions. */
    private static boolean isProgram(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(4), UTF_8);
            return start.startsWith("#!") || start.equals("\u007fELF");
        }
    }

    private Map<String, String> sums() throws IOException {
        ZipEntry entry = zip.getEntry(SUMS);
        if (entry == null) {
            throw new PackageException(bundle, "has no " + SUMS);
        }
        Map<String, String> sums = new LinkedHashMap<>();
        try (InputStream in = zip.getInputStream(entry)) {
            for (String line :
                    new String(in.readNBytes(16 << 20), UTF_8).lines().toList()) {
                Matcher parts = SUM_LINE.matcher(line);
                if (!parts.matches()) {
                    throw new PackageException(bundle, "has a damaged " + SUMS);
                }
                sums.put(checkName(bundle, parts.group(2)), parts.group(1));
            }
        }
        return sums;
    }

    private void count(long more) {
        bytes += more;
        if (bytes > maxBytes) {
            throw new PackageException(bundle, "unpacks to over the limit of " + maxBytes + " bytes");
        }
    }
}
