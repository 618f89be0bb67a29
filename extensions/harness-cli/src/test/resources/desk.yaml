graphs:
  review:
    state:
      properties:
        draft: {type: string}
        reply: {type: string}
      required: [draft]
    start: ask
    nodes:
      ask:
        person: {question: state.draft, answer: {type: string, minLength: 2}, expiry: 3d}
        set: {reply: result}
        next: END
  pay:
    state:
      properties:
        order: {type: string}
        receipt: {type: string}
    start: charge
    nodes:
      charge:
        skill: charge
        input: {order: state.order}
        set: {receipt: result}
        next: END
  confirm:
    state:
      properties:
        order: {type: string}
        card: {type: string}
    start: ask
    nodes:
      ask:
        person: {question: state, answer: {type: boolean}, expiry: 3d}
        next: END
