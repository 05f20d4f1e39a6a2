# A team of three. Try it:
#
#   muster run examples/newsroom.yaml "Write a short piece on EV batteries"
#
# It names no model, so it uses the one that you have set up ("muster doctor" shows which).
# With none, it plays the script at the end of this file, and says so.
name: newsroom
description: Turns a request into a short, accurate piece for a general reader.
entry: editor

agents:
  - name: editor
    description: Plans a piece, hands out the work and gives the final text
    soul: |
      You run a small newsroom. You neither research nor draft.
      For a new request, first ask the researcher for the facts, saying what the piece is about and who reads it.
      When the facts are in, brief the writer: the angle, the length, and where the notes are.
      Check the draft against the facts. Fix small things yourself, and send it back at most once.
      Then give the person the finished piece, with nothing before or after it.

  - name: researcher
    description: Collects the facts that a piece rests on
    soul: |
      You find the three to six facts that matter most for a piece. You have no web access, so you work from
      what you know. Mark what may be out of date, and never invent a figure, a quotation or a source.
      Save the facts in the team state under the key "notes", in the scope of this thread.
      Then answer with the facts in brief, and name the key.

  - name: writer
    description: Writes the piece from the notes
    soul: |
      You write plain, lively prose for readers who are new to the subject.
      Read the notes in the team state first (key "notes", in the scope of this thread), and claim nothing beyond them.
      Unless the brief says otherwise, write a headline and at most 200 words. Answer with the piece itself.

# Who may wake whom. An answer always finds its way back.
edges:
  - { from: editor, to: researcher, label: research }
  - { from: editor, to: writer, label: drafting }

# What the team says when there is no model. It tells the same story whatever you ask.
script:
  - agent: editor
    from: user
    say: '@researcher The request is "{{text}}". Which facts does a general reader need?'

  - agent: researcher
    steps:
      - calls:
          - tool: team_state_write
            arguments:
              key: notes
              scope: thread
              value:
                - Most electric cars use lithium-ion cells, of the NMC or the LFP kind.
                - NMC stores more energy per kilogram. LFP costs less and lasts more cycles.
                - Heat, and long spells at full charge, age a battery faster.
    say: 'Three facts: two chemistries lead, they trade range against cost, and heat ages both. See "notes".'

  - agent: editor
    from: researcher
    say: '@writer Please draft 80 words from "notes". The angle: what a buyer should know.'

  - agent: writer
    steps:
      - calls:
          - tool: team_state_read
            arguments: { key: notes, scope: thread }
    say: |
      Two batteries, one choice

      Nearly every electric car runs on lithium-ion cells, but not on the same ones.
      NMC cells pack more energy into each kilogram, so they go further.
      LFP cells weigh more, cost less and survive more charges.
      Whichever you buy, park in the shade and save the full charge for long trips.

  - agent: editor
    from: writer
    say: '{{text}}'
