harness:
  models:
    east: {protocol: openai-chat, model: qwen3, base-url: "${EAST_URL}", api-key: "${MODEL_KEY}"}
    west: {protocol: openai-chat, model: qwen3, base-url: "${WEST_URL}", api-key: "${MODEL_KEY}"}
    standby:
      protocol: openai-chat
      model: qwen3-small
      base-url: ${LOCAL_URL}
      settings.max-output-tokens: 2000
      extra-body.top_k: 20
  routes:
    usual: [{east: 3, west: 1}, standby]    # Equals by weight, and then a fallback.
  router:
    default: usual
