models:
  main: {protocol: openai-chat, baseUrl: "${MODEL_URL}", model: main}
  east: {protocol: openai-chat, baseUrl: "${MODEL_URL}", model: east}
  west: {protocol: openai-chat, baseUrl: "${MODEL_URL}", model: west}
  standby: {protocol: openai-chat, baseUrl: "${MODEL_URL}", model: standby}
agents:
  greeter: {model: main}
  drafter:
    output: {type: object, properties: {reply: {type: string}, score: {type: number}}}
routes:
  usual: [{east: 3, west: 1}, standby]    # Equals by weight, and then a fallback.
router:
  default: usual                          # For an agent with no model, where there is a choice.
  purposes: {check: standby}              # Likewise only for an agent with no model.
prompts:
  voice: {file: prompts/voice.md}         # Relative to this file.
  draft: {text: "Answer {{question}} from {{articles}}."}
graphs:
  answer:
    state:                                # A JSON Schema. Undeclared fields are refused.
      properties:
        question: {type: string}
        reply: {type: string}
        score: {type: number}
    start: draft
    nodes:
      draft:
        agent: drafter                    # Its "output" schema has reply and score.
        input: state.question
        set: {reply: result.reply, score: result.score}
        next:
          - {when: state.score > 0.8, to: END}
          - review
      review:
        person: {question: state.reply, answer: {type: string}, expiry: 3d}
        set: {reply: result}
        next: END
pipelines:
  invoice:
    steps:
      - skill: find_invoice
      - {skill: render, input: {id: result.id}}
orchestrators:
  desk:
    classifier: main
    routes:
      it: {description: Computers and accounts, agent: greeter, skill: search, skillInput: {query: input}}
      billing: {description: Invoices, when: input.contains('invoice'), pipeline: invoice, pipelineInput: {text: input}}
