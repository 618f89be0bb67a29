package dev.agentharness.console;

import dev.agentharness.core.RunStatus;
import dev.agentharness.core.json.Json;
import dev.agentharness.core.json.JsonType;
import java.util.List;
import java.util.Locale;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Describes the routes as an OpenAPI 3.1 document. */
final class OpenApi {
    private final ObjectNode document = Json.object().put("openapi", "3.1.0");

    private OpenApi() {}

    /** {@code routes} is read at each request, so it may come to hold this route too. */
    static Route route(List<Route> routes) {
        return Route.of(
                "GET /api/openapi.json", "Gives this document", JsonNode.class, call -> new OpenApi().describe(routes));
    }

    private JsonNode describe(List<Route> routes) {
        document.putObject("info").put("title", "Agent Harness console").put("version", "1");
        document.putArray("security").addObject().putArray("token");
        document.withObject("/components/securitySchemes/token")
                .put("type", "http")
                .put("scheme", "bearer");
        routes.forEach(this::add);
        return document;
    }

    private void add(Route route) {
        ObjectNode operation = document.withObjectProperty("paths")
                .withObjectProperty(route.path())
                .putObject(route.method().toLowerCase(Locale.ROOT))
                .put("summary", route.summary());
        ArrayNode parameters = operation.putArray("parameters");
        route.match(route.path())
                .orElseThrow()
                .keySet()
                .forEach(name -> parameter(parameters, name, "path").put("required", true));
        route.query().forEach(name -> parameter(parameters, name, "query"));
        if (route.body() != null) {
            content(operation.putObject("requestBody"), Wire.JSON, route.body());
        }
        ObjectNode responses = operation.putObject("responses");
        content(
                responses
                        .putObject("200")
                        .put("description", route.mediaType().equals(Wire.EVENTS) ? "The data of each event" : "Done"),
                route.mediaType(),
                route.reply());
        content(responses.putObject("default").put("description", "Refused or failed"), Wire.JSON, Front.Problem.class);
    }

    private static ObjectNode parameter(ArrayNode parameters, String name, String place) {
        ObjectNode parameter = parameters.addObject().put("name", name).put("in", place);
        ObjectNode schema = parameter.putObject("schema").put("type", "string");
        switch (name) {
            case "limit", "sequence" -> schema.put("type", "integer");
            case "from", "before" -> schema.put("format", "date-time");
            case "status" -> schema.set("enum", Json.tree(RunStatus.values()));
            default -> {}
        }
        return parameter;
    }

    private void content(ObjectNode owner, String mediaType, Class<?> type) {
        String address = "#/components/schemas/" + type.getSimpleName();
        ObjectNode schema = JsonType.of(type).schema().tree();
        for (JsonNode referrer : schema.findParents("$ref")) {
            ((ObjectNode) referrer)
                    .put("$ref", address + referrer.get("$ref").asString().substring(1));
        }
        document.withObject("/components/schemas").set(type.getSimpleName(), schema);
        owner.putObject("content").putObject(mediaType).putObject("schema").put("$ref", address);
    }
}
