models:
  main:
    protocol: openai-chat
    baseUrl: ${MODEL_URL}
    apiKey: ${MODEL_KEY:-unused}
    model: steps-0

agents:
  greeter:
    model: main
    strategy: react
    instructions: Answer briefly, in the language of the question.
    maxSteps: 12
