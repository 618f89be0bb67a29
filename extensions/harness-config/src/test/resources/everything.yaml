# Every key of the published schema, which FormatTest holds it to.
$schema: definitions.schema.json
models:
  east:
    protocol: openai-chat
    provider: vllm
    baseUrl: ${URL}
    apiKey: ${KEY:-unused}
    model: big
    headers: {X-Team: desk}
    extraBody: {seed: 7}
    streaming: false
    connectTimeout: 2s
    firstByteTimeout: 1m
    idleTimeout: 30s
    totalTimeout: 1h
    settings: {temperature: 0.2, topP: 0.9, maxOutputTokens: 500, reasoningEffort: low, parallelToolCalls: false, stop: [STOP]}
    abilities: {tools: true, images: false, pdfs: false, contextWindow: 32000}
    price: {input: 2, output: 10, cacheRead: 0.2, cacheWrite: 2.5}
    limits: {requestsPerMinute: 500, tokensPerMinute: 200000, concurrentCalls: 50}
  west: {protocol: openai-responses, baseUrl: "${URL}", proxy: "${URL}", model: big}
  deep: {protocol: anthropic, baseUrl: "${URL}", model: deep, promptCaching: false, adaptiveThinking: false, thinkingBudget: 2000}
routes:
  usual: [{east: 3, west: 1}, deep]
router:
  default: east
  purposes: {plan: deep, act: east, check: deep, summarise: usual}
  retry: {attempts: 1, delay: 10ms}
  maxWait: 5s
  cooldown: 10s
  hedgeAfter: 1m
  cache: {timeToLive: 5m, maxTokens: 100000}
prompts:
  voice: {file: voice.md}
  ask: {text: "Résumé de {{text}}"}
agents:
  greeter:
    prompt: voice
    variables: {company: Müller 株式会社}
    skills: [shout]
    maxSteps: 3
    settings: {temperature: 0.7}
    firstToolChoice: auto
    contextWindow: 32000
    stallDetection: false
    withdrawAfter: 2
    confidence: {threshold: 0.6, action: retry}
    inputGuards: [polite]
    outputGuards: [polite]
  planner:
    model: usual
    strategy: pdca
    instructions: |
      Plan first.
      Then act.
    output: {type: object, properties: {total: {type: number}}}
    planning: {maxReplans: 1, reviewer: deep, confirmWithin: 1d}
    checking: {checker: deep, minScore: 0.9, maxAttempts: 2, escalationExpiry: 2d}
pipelines:
  twice:
    steps:
      - skill: shout
      - {skill: shout, input: {text: result.text + '?'}}
orchestrators:
  desk:
    classifier: east
    routes:
      all:
        description: Anything
        when: input != ''
        agent: greeter
        pipeline: twice
        pipelineInput: {text: input}
        skill: shout
        skillInput: {text: input}
graphs:
  inner:
    state: {properties: {count: {type: integer, default: 0}}}
    start: add
    nodes:
      add: {set: {count: state.count + 1}, next: END}
  outer:
    state:
      properties:
        text: {type: string}
        words: {type: array, items: {type: string}}
        count: {type: integer, default: 0}
    retry: {attempts: 2}
    nodeTimeout: 10s
    timeout: 2m
    maxVisits: 5
    reducers: {count: merged + branch - before}
    start: {forEach: state.words, as: text, to: each, maxAtOnce: 2, join: loud}
    nodes:
      each: {subgraph: inner, next: loud}
      loud:
        skill: shout
        input: {text: state.text}
        retry: {attempts: 3, delay: 2s}
        timeout: 5s
        compensate: {skill: shout, input: {text: "'sorry'"}}
        onError: {to: check, set: {text: error.message}}
        next: {parallel: [greet, {when: state.count > 1, to: chain}], join: check}
      greet: {agent: greeter, prompt: ask, variables: {text: state.text}, next: check}
      chain:
        flow: twice
        input: {text: state.text}
        compensate: {flow: twice, input: {text: state.text}}
        next: check
      check:
        person: {question: state.text, answer: {type: boolean}, expiry: 3d}
        next: END
