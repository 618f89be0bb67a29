graphs:
  grade:
    state:
      properties:
        score: {type: number}
        grade: {type: string}
    start: fail
    nodes:
      fail:
        set: {grade: "'failed'"}
        next:
          - {when: state.score > 0.8, to: pass}
          - END
      pass:
        set: {grade: "'passed'"}
        next: END
