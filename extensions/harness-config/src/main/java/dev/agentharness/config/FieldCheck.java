package dev.agentharness.config;

import dev.cel.common.ast.CelConstant;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelExpr.ExprKind.Kind;
import dev.cel.common.navigation.CelNavigableExpr;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Checks the fields that an expression names against their schemas, following indexes, loops and filters. */
record FieldCheck(Element written, Map<String, Shape> variables) {
    void check(CelNavigableExpr part) {
        CelExpr expr = part.expr();
        shapeOf(expr);
        if (isCall(expr, "@in")) {
            text(expr.call().args().get(0))
                    .ifPresent(field ->
                            refuseTest("\"in\"", shapeOf(expr.call().args().get(1)), field));
        }
        if (expr.getKind() != Kind.COMPREHENSION) {
            part.children().forEach(this::check);
            return;
        }
        CelExpr range = expr.comprehension().iterRange();
        Map<String, Shape> inside = new HashMap<>(variables);
        inside.put(expr.comprehension().iterVar(), shapeOf(range).item());
        part.children()
                .forEach(child -> (child.id() == range.id() ? this : new FieldCheck(written, inside)).check(child));
    }

    private Shape shapeOf(CelExpr expr) {
        if (expr.getKind() == Kind.IDENT) {
            return variables.getOrDefault(expr.ident().name(), Shape.ANY);
        }
        if (expr.getKind() == Kind.SELECT) {
            Shape owner = shapeOf(expr.select().operand());
            if (expr.select().testOnly()) {
                refuseTest("has()", owner, expr.select().field());
            }
            return field(owner, expr.select().field());
        }
        if (isCall(expr, "_[_]")) {
            Shape owner = shapeOf(expr.call().args().get(0));
            return text(expr.call().args().get(1))
                    .map(name -> field(owner, name))
                    .orElseGet(owner::item);
        }
        return isFilter(expr) ? shapeOf(expr.comprehension().iterRange()) : Shape.ANY;
    }

    private Shape field(Shape owner, String name) {
        if (!owner.fields().contains(name) && (owner.isClosed() || owner.cannotBe("object"))) {
            throw written.mistake(Spelling.unknown("field", name, owner.fields()));
        }
        return owner.field(name);
    }

    private void refuseTest(String test, Shape owner, String field) {
        if (owner.fields().contains(field)) {
            throw written.mistake(
                    test + " is always true of the declared field \"" + field + "\"; compare it with null");
        }
    }

    /** CEL writes {@code filter} as a loop whose step is {@code condition ? result + [item] : result}. */
    private static boolean isFilter(CelExpr expr) {
        if (expr.getKind() != Kind.COMPREHENSION || !isCall(expr.comprehension().loopStep(), "_?_:_")) {
            return false;
        }
        CelExpr added = expr.comprehension()
                .loopStep()
                .call()
                .args()
                .get(1)
                .call()
                .args()
                .get(1);
        return added.getKind() == Kind.LIST
                && added.list()
                        .elements()
                        .get(0)
                        .identOrDefault()
                        .name()
                        .equals(expr.comprehension().iterVar());
    }

    private static boolean isCall(CelExpr expr, String function) {
        return expr.getKind() == Kind.CALL && expr.call().function().equals(function);
    }

    private static Optional<String> text(CelExpr expr) {
        return expr.getKind() == Kind.CONSTANT && expr.constant().getKind() == CelConstant.Kind.STRING_VALUE
                ? Optional.of(expr.constant().stringValue())
                : Optional.empty();
    }
}
