# Tests of the morning digest. They begin on Tuesday at 09:00 UTC, and waiting takes no time:
#
#   muster test examples/morning-digest.test.yaml
team: morning-digest.yaml

tests:
  - name: a digest comes on weekdays at eight, and not at the weekend
    steps:
      - wait: 22h
        expect: &nothing
          no_events:
            - { type: turn.started }
      - wait: 1h
        expect: &digest
          messages:
            - { from: digest, contains: A scripted item }
          events:
            - { type: memory.written, name: reported }
      - { wait: 2d, expect: *digest }
      - { wait: 71h, expect: *nothing }
      - { wait: 1h, expect: *digest }

  - name: a morning with no news leaves no message
    script:
      - { agent: digest, say: '[SILENT]' }
    steps:
      - wait: 1d
        expect:
          events:
            - { type: turn.ended, outcome: silent }
          no_events:
            - { type: message.posted, author: digest }
