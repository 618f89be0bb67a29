harness:
  models:
    main:
      protocol: openai-chat
      base-url: ${MODEL_URL}
      api-key: ${MODEL_KEY:unused}
      model: ${MODEL_NAME}

spring:
  datasource:
    url: ${DATABASE_URL}
  sql.init.mode: always

server.address: 127.0.0.1
management.endpoint.health.show-components: always
