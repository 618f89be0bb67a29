package dev.agentharness.core.json;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.classmate.TypeResolver;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.module.jackson.JacksonOption;
import com.github.victools.jsonschema.module.jackson.JacksonSchemaModule;
import com.github.victools.jsonschema.module.jakarta.validation.JakartaValidationModule;
import com.github.victools.jsonschema.module.jakarta.validation.JakartaValidationOption;
import java.lang.reflect.Type;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Makes the JSON Schema of a Java type, in agreement with how {@link Json} reads that type. */
final class TypeSchemas {
    private TypeSchemas() {}

    static ObjectNode generate(JavaType type) {
        var config = new SchemaGeneratorConfigBuilder(
                        Json.mapper(), SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
                .without(Option.SCHEMA_VERSION_INDICATOR)
                .with(Option.FORBIDDEN_ADDITIONAL_PROPERTIES_BY_DEFAULT, Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES)
                .with(new JacksonSchemaModule(
                        JacksonOption.RESPECT_JSONPROPERTY_REQUIRED,
                        JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE,
                        JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY))
                .with(new JakartaValidationModule(
                        JakartaValidationOption.NOT_NULLABLE_FIELD_IS_REQUIRED,
                        JakartaValidationOption.INCLUDE_PATTERN_EXPRESSIONS));
        config.forFields().withRequiredCheck(TypeSchemas::isRecordPrimitive);
        config.forTypesInGeneral()
                // Declared order: a model fills fields in as it reads them, so "reasoning" can precede "answer".
                .withPropertySorter(Comparator.comparingInt(member -> 0))
                .withCustomDefinitionProvider(TypeSchemas::special);
        return new SchemaGenerator(config.build()).generateSchema(resolved(type, new TypeResolver()));
    }

    private static ResolvedType resolved(JavaType type, TypeResolver resolver) {
        return type.isArrayType()
                ? resolver.arrayType(resolved(type.getContentType(), resolver))
                : resolver.resolve(
                        type.getRawClass(),
                        type.getBindings().getTypeParameters().stream()
                                .map(argument -> resolved(argument, resolver))
                                .toArray(Type[]::new));
    }

    private static boolean isRecordPrimitive(FieldScope field) {
        return field.getDeclaringType().getErasedType().isRecord()
                && field.getRawMember().getType().isPrimitive();
    }

    private static @Nullable CustomDefinition special(ResolvedType type, SchemaGenerationContext context) {
        Class<?> raw = type.getErasedType();
        if (JsonNode.class.isAssignableFrom(raw) || raw == Object.class || raw == Void.class) {
            return inline(raw == ObjectNode.class ? Json.object().put("type", "object") : Json.object());
        }
        if (raw == byte[].class) {
            return inline(Json.object().put("type", "string").put("contentEncoding", "base64"));
        }
        if (raw == Optional.class && !type.getTypeParameters().isEmpty()) {
            // The generator unwraps one that is a field, and no other.
            return inline(context.makeNullable(
                    context.createDefinition(type.getTypeParameters().get(0))));
        }
        String tag = Conventions.tagOf(raw);
        return tag == null ? null : tagged(raw, tag, context);
    }

    private static CustomDefinition inline(ObjectNode schema) {
        return new CustomDefinition(
                schema, CustomDefinition.DefinitionType.INLINE, CustomDefinition.AttributeInclusion.NO);
    }

    private static CustomDefinition tagged(Class<?> sealed, String tag, SchemaGenerationContext context) {
        ObjectNode schema = Json.object();
        ArrayNode choices = schema.putArray("anyOf");
        for (Class<?> leaf : Conventions.leaves(sealed)) {
            ObjectNode choice =
                    context.createDefinition(context.getTypeContext().resolve(leaf));
            ObjectNode properties = Json.object();
            properties.putObject(tag).put("type", "string").putArray("enum").add(leaf.getSimpleName());
            choice.set("properties", properties.setAll(choice.withObjectProperty("properties")));
            choice.withArrayProperty("required").insert(0, tag);
            choices.add(choice);
        }
        return new CustomDefinition(
                schema, CustomDefinition.DefinitionType.STANDARD, CustomDefinition.AttributeInclusion.NO);
    }
}
