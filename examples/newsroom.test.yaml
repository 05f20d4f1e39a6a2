# Tests of the newsroom. They call no model, and waiting takes no time:
#
#   muster test examples/newsroom.test.yaml
team: newsroom.yaml

tests:
  - name: a request goes through research and drafting
    steps:
      - post: Write a short piece on EV batteries
        expect:
          status: settled
          turns: 5
          result_contains: Two batteries, one choice
          messages:
            - { from: researcher, contains: Three facts }
            - { from: writer }
          events:
            - { type: state.written, key: notes, by: researcher }

  - name: a second request waits for the cooldown
    steps:
      - post: Write about EV batteries
      - post: And one more, please
        expect:
          status: running
          events:
            - { type: mention.recorded, to: researcher, outcome: deferred }
      - wait: 60s
        expect:
          status: settled

  - name: the researcher cannot hand work to the writer
    script:
      - { agent: editor, from: user, say: '@researcher Find the facts.' }
      - { agent: researcher, say: '@writer You take it from here.' }
    steps:
      - post: Write about heat pumps
        expect:
          events:
            - { type: mention.recorded, from: researcher, to: writer, outcome: no_edge }
          no_events:
            - { type: turn.started, agent: writer }
