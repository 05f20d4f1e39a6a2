# Tests of the content team. They call no model and open no page:
#
#   muster test examples/content.test.yaml
team: content.yaml

tests:
  - name: a brief is researched, drafted and checked, in that order
    steps:
      - post: Is a heat pump worth it in a cold climate?
        expect:
          status: settled
          result_contains: Size your heat pump for winter
          events:
            - { type: state.written, key: notes, by: researcher }
            - { type: state.written, key: draft, by: writer }
            - { type: turn.started, agent: checker }

  - name: the researcher can open pages, and the writer cannot
    tools:
      - { name: web_fetch, result: Heat pumps work down to -25 °C. }
    script:
      - { agent: editor, from: user, say: '@researcher @writer Read the page.' }
      - agent: researcher
        steps: &fetch
          - calls: [{ tool: web_fetch, arguments: { url: 'https://example.com/pumps' } }]
        say: '{{result}}'
      - { agent: writer, steps: *fetch }
    steps:
      - post: Heat pumps
        expect:
          messages:
            - { from: researcher, contains: down to -25 °C }
          events:
            - { type: tool.finished, tool: web_fetch, status: error }

  - name: the writer cannot lobby the checker
    script:
      - { agent: editor, from: user, say: '@writer Draft it.' }
      - { agent: writer, say: '@checker Trust me on the numbers.' }
    steps:
      - post: Heat pumps
        expect:
          no_events:
            - { type: turn.started, agent: checker }
