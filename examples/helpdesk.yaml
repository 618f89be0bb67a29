# yaml-language-server: $schema=../extensions/harness-config/src/main/resources/dev/agentharness/config/definitions.schema.json
# The help desk of HelpDesk.java, as data. Its skills are those of HelpDeskSkills.

models:
  main:
    protocol: openai-chat
    baseUrl: ${OPENAI_BASE_URL}
    apiKey: ${OPENAI_API_KEY:-}
    model: ${OPENAI_MODEL}

prompts:
  brief:
    text: |-
      Facts:
      {{facts}}Reviewer's notes:
      {{notes}}Earlier draft: {{draft}}
      Request: {{request}}

agents:
  classifier:
    instructions: Classify the request to an IT help desk.
    output:
      type: object
      properties:
        intent:
          type: string
          enum: [QUESTION, PASSWORD, INCIDENT]
          description: QUESTION for how-to requests, PASSWORD for a reset, INCIDENT if something is broken
      required: [intent]
      additionalProperties: false
  writer:
    instructions: >-
      You answer for the IT help desk. State every fact word for word, add none, and follow the reviewer's notes.

graphs:
  helpdesk:
    state:
      properties:
        user: {type: string, pattern: '\S'}
        text: {type: string, pattern: '\S'}
        intent: {type: string, enum: [QUESTION, PASSWORD, INCIDENT]}
        verified: {type: boolean, default: false}
        number: {type: string, default: ""}
        facts: {type: array, items: {type: string}}
        draft: {type: string, default: ""}
        score: {type: number, default: 0}
        approved: {type: boolean, default: false}
        notes: {type: array, items: {type: string}}
      required: [user, text]

    start: route
    nodes:
      route:
        agent: classifier
        input: state.text
        set: {intent: result.intent}
        next:
          - {when: state.intent == 'QUESTION', to: search}
          - verify

      search:
        skill: kb_search
        input: {query: state.text}
        set:
          facts: "state.facts + result.map(article, article.title + ': ' + article.steps)"
        next:
          - {when: size(state.facts) == 0, to: verify}
          - draft

      verify:
        skill: sso_verify
        input: {user: state.user}
        set:
          verified: result.verified
          facts: "state.facts + (result.verified ? [] : ['We could not verify your account.'])"
        next:
          - {when: "!state.verified", to: draft}
          - {when: state.intent == 'PASSWORD', to: reset}
          - open
        onError:
          to: draft
          set:
            verified: "false"
            facts: state.facts + ['We could not verify your account.']

      open:
        skill: ticket_create
        input: {user: state.user, summary: state.text}
        set:
          number: result.id
          facts: state.facts + ['We opened ticket ' + result.id + '.']
        next: sla

      sla:
        skill: sla_query
        input: {ticket: state.number}
        set:
          facts: state.facts + ['Expect a reply within ' + string(result.hours) + ' hours.']
        next: draft
        onError: draft

      reset:
        skill: password_reset    # The skill itself asks for approval.
        input: {user: state.user}
        set:
          facts: state.facts + ['A link to set a new password is on its way to your phone.']
        next: draft
        onError:
          to: draft
          set:
            facts: state.facts + ['We could not reset your password.']

      draft:
        agent: writer
        prompt: brief
        variables:
          facts: state.facts.map(fact, '- ' + fact + '\n').join()
          notes: state.notes.map(note, '- ' + note + '\n').join()
          draft: state.draft
          request: state.text
        set: {draft: result}
        next: score

      score:
        skill: answer_score
        input: {request: state.text, draft: state.draft, facts: state.facts}
        set: {score: result.score}
        next:
          - {when: state.score > 0.8, to: notify}
          - review

      review:
        person:
          question: {request: state.text, draft: state.draft}
          answer:
            type: object
            properties:
              approved: {type: boolean}
              feedback: {type: string}
            required: [approved]
            additionalProperties: false
          expiry: 7d
        set:
          approved: result.approved
          notes: "state.notes + (result.feedback == null ? [] : [result.feedback])"
        next:
          - {when: state.approved, to: notify}
          - refine
        onError: review          # Nobody answered in time.

      refine:
        agent: writer
        prompt: brief
        variables:
          facts: state.facts.map(fact, '- ' + fact + '\n').join()
          notes: state.notes.map(note, '- ' + note + '\n').join()
          draft: state.draft
          request: state.text
        set: {draft: result}
        next: review

      notify:
        skill: notify_user
        input: {user: state.user, text: state.draft}
        next:
          - {when: state.number == '', to: END}
          - file

      file:
        skill: ticket_comment
        input: {ticket: state.number, text: state.draft}
        next: END
