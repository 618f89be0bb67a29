package dev.agentharness.config;

import static java.util.Objects.requireNonNull;

import dev.agentharness.core.error.HarnessException;
import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.navigation.CelNavigableAst;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A CEL expression, checked when it is made. CEL is slow to start, so a file with no expression never loads this class. */
final class Expression implements Mapping {
    private static final int MAX_ITERATIONS = 100_000;
    /** CEL makes 2018 of 2024-01-05, and 1234 of 01234. */
    private static final Pattern DATE_OR_CODE = Pattern.compile("\\d+[-/]\\d[\\d/-]*|0\\d+");

    private static final Cel CEL = CelFactory.standardCelBuilder()
            .setOptions(CelOptions.current()
                    .enableHeterogeneousNumericComparisons(true)
                    .comprehensionMaxIterations(MAX_ITERATIONS)
                    .build())
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addCompilerLibraries(CelExtensions.strings())
            .addRuntimeLibraries(CelExtensions.strings())
            .build();

    private final Element written;
    private final Map<String, Shape> variables;
    private final CelKind gives;
    private final CelRuntime.Program program;

    Expression(Element written, Map<String, Shape> variables) {
        this.written = written;
        this.variables = variables;
        if (DATE_OR_CODE.matcher(written.text()).matches()) {
            throw written.mistake("would be worked out as a number; text needs quotes of its own, as in \"'"
                    + written.text() + "'\"");
        }
        CelBuilder environment = CEL.toCelBuilder();
        variables.keySet().forEach(name -> environment.addVar(name, SimpleType.DYN));
        try {
            CelAbstractSyntaxTree tree =
                    environment.build().compile(written.text()).getAst();
            new FieldCheck(written, variables)
                    .check(CelNavigableAst.fromAst(tree).getRoot());
            gives = tree.getResultType().kind();
            program = CEL.createProgram(tree);
        } catch (CelValidationException e) {
            throw written.mistake("not valid CEL: "
                    + e.getErrors().get(0).getMessage().replace(" (in container '')", "") + ". The variables here are "
                    + new TreeSet<>(variables.keySet()) + ", and plain text needs quotes of its own, as in \"'text'\"");
        } catch (CelEvaluationException e) {
            throw written.mistake("not valid CEL: " + e.getMessage());
        }
    }

    static Predicate<JsonNode> condition(Element written, String variable, Shape shape) {
        Function<JsonNode, JsonNode> test = giving(
                CelKind.BOOL,
                JsonNode::isBoolean,
                "true or false",
                new Expression(written, Map.of(variable, shape)),
                variable);
        return value -> test.apply(value).booleanValue();
    }

    static Function<JsonNode, List<JsonNode>> list(Element written, String variable, Shape shape) {
        return giving(
                        CelKind.LIST,
                        JsonNode::isArray,
                        "a list",
                        new Expression(written, Map.of(variable, shape)),
                        variable)
                .andThen(items -> items.valueStream().toList());
    }

    private static Function<JsonNode, JsonNode> giving(
            CelKind kind, Predicate<JsonNode> fits, String words, Expression expression, String variable) {
        if (expression.gives != kind && expression.gives != CelKind.DYN) {
            throw expression.written.mistake("must give " + words);
        }
        return value -> {
            JsonNode result = expression.apply(Map.of(variable, value));
            if (!fits.test(result)) {
                throw expression.failure("it must give " + words + ", not " + result.getNodeType(), null);
            }
            return result;
        };
    }

    @Override
    public JsonNode apply(Map<String, JsonNode> values) {
        CelValues converter = new CelValues();
        Map<String, Object> bound = new HashMap<>();
        values.forEach(
                (name, value) -> bound.put(name, converter.fromJson(value, requireNonNull(variables.get(name)))));
        try {
            return converter.toJson(program.eval(bound));
        } catch (CelEvaluationException | IllegalArgumentException e) {
            String why = String.valueOf(e.getMessage());
            throw failure(
                    why.contains("No matching overload")
                            ? why + ". A missing field is null, and integers and doubles do not mix"
                            : why,
                    e);
        }
    }

    private HarnessException failure(String why, @Nullable Exception cause) {
        return new HarnessException(
                "EXPRESSION_FAILED", written.path() + ": \"" + written.text() + "\" failed: " + why, cause);
    }
}
