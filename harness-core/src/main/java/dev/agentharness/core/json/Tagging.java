package dev.agentharness.core.json;

import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.module.SimpleModule;
import tools.jackson.databind.ser.ValueSerializerModifier;

/** Tags a member of a sealed type by what it is, rather than by where it is declared: a refund must not look like a charge. */
final class Tagging extends ValueSerializerModifier {
    private static final long serialVersionUID = 1L;

    static final JsonType<Object> UNDECLARED = new JsonType<>(
            Object.class,
            Json.settable()
                    .rebuild()
                    .addModule(new SimpleModule("tagging").setSerializerModifier(new Tagging()))
                    .build());

    @Override
    @SuppressWarnings("unchecked") // It is handed values of its own class alone.
    public ValueSerializer<?> modifySerializer(
            SerializationConfig config, BeanDescription.Supplier bean, ValueSerializer<?> serializer) {
        Class<?> root = Conventions.sealedRoot(bean.getBeanClass());
        return root == bean.getBeanClass() ? serializer : new Tagged((ValueSerializer<Object>) serializer, root);
    }

    private static final class Tagged extends ValueSerializer<Object> {
        private final ValueSerializer<Object> plain;
        private final Class<?> root;

        Tagged(ValueSerializer<Object> plain, Class<?> root) {
            this.plain = plain;
            this.root = root;
        }

        @Override
        public void resolve(SerializationContext context) {
            plain.resolve(context);
        }

        @Override
        @SuppressWarnings("unchecked") // As above.
        public ValueSerializer<?> createContextual(SerializationContext context, BeanProperty property) {
            return new Tagged((ValueSerializer<Object>) plain.createContextual(context, property), root);
        }

        @Override
        public void serialize(Object value, JsonGenerator json, SerializationContext context) {
            serializeWithType(value, json, context, context.findTypeSerializer(context.constructType(root)));
        }

        @Override
        public void serializeWithType(
                Object value, JsonGenerator json, SerializationContext context, TypeSerializer tag) {
            plain.serializeWithType(value, json, context, tag);
        }
    }
}
