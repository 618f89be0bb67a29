models:
  main:
    protocol: openai-chat        # or openai-responses, anthropic
    baseUrl: ${MODEL_URL}
    apiKey: ${MODEL_KEY:-unused}
    model: qwen3

agents:
  greeter:
    model: main
    strategy: react              # or direct, plan-execute, pdca
    instructions: Answer briefly, in the language of the question.
    skills: [look_up]
