# Tests of the code review team. They call no model:
#
#   muster test examples/code-review.test.yaml
team: code-review.yaml

tests:
  - name: both reviewers read the change, and the lead gives the verdict
    steps:
      - post: "+ db.query(`SELECT * FROM items WHERE name = '${term}'`)"
        expect:
          status: settled
          result_contains: Request changes
          events:
            - { type: mention.recorded, to: correctness, outcome: woken }
            - { type: mention.recorded, to: security, outcome: woken }
            - { type: tool.finished, tool: team_chat_read, status: ok }
            - { type: tool.finished, tool: team_chat_read, status: ok }

  - name: a reviewer can read files and cannot write them
    tools:
      - { name: file_read, result: the code }
      - { name: file_write, result: written }
    script:
      - agent: security
        steps:
          - calls: [{ tool: file_read, arguments: { path: search.js } }]
          - calls: [{ tool: file_write, arguments: { path: search.js, content: fixed } }]
    steps:
      - post: Fix it yourself
        to: security
        expect:
          events:
            - { type: tool.finished, tool: file_read, status: ok }
            - { type: tool.finished, tool: file_write, status: error }
