# Independent branches. The other files' cases that have a split are played in this mode too.

- name: a branch goes on beside an open approval, and keeps its work through a crash
  stub: {/fetch: [{json: 3}], /store: [{json: 1}]}
  workflow:
    branches: independent
    state: {count: {type: integer}}
    marks: [done]
    nodes:
      ask: {approval: {message: "{{ count }} so far. Go on?"}}
      fetch: {http: {url: "$STUB/fetch", output: count}}
      store: {http: {url: "$STUB/store", method: POST, json: count}}
    edges: [START -> ask.approved -> done, START -> fetch -> store -> done]
  steps:
    - {run: {}, approvals: [{node: ask, message: "0 so far. Go on?"}], output: {count: 0}, sent: {/store: {json: 3}}}
    - crash: true
    - {answer: {node: ask, choice: approved}, output: {count: 3, log: [done]}, calls: {/fetch: 1, /store: 1}}

- name: two branches meet while a third waits
  stub: {/met: [{json: 1}]}
  workflow:
    branches: independent
    marks: [a, b1, b2, told]
    nodes:
      ask: {approval: {message: "Tell?"}}
      meet: {http: {url: "$STUB/met", method: POST, json: log}}
    edges: [START -> a -> meet, START -> b1 -> b2 -> meet, b1 -> ask.approved -> told]
  steps:
    - {run: {}, approvals: [{node: ask}], sent: {/met: {json: [a, b1, b2]}}}
    - {answer: {node: ask, choice: approved}, output: {log: [a, b1, b2, told]}, calls: {/met: 1}}

- name: writes conflict where their branches meet, whatever their steps, and a value mends that
  workflow:
    branches: independent
    state: {title: {type: string}}
    marks: [first, after]
    nodes:
      short: {set: {values: {title: "'short'"}}}
      maybe: {router: {cases: [{port: go, when: len(log) == 1}]}}
      long: {set: {values: {title: "'long'"}}}
    edges: [START -> short -> after, START -> first -> maybe.go -> long -> after]
  steps:
    - check: [write-conflict]
    - {run: {}, error: {code: write-conflict, field: title}, says: [short, long], output: {title: "", log: []}}
    - {resume: {values: {title: mine}}, output: {title: mine, log: [first, after]}, finished: {long: 1}}

- name: a loop goes on beside the approvals that its passes have opened
  workflow:
    branches: independent
    state: {n: {type: integer}}
    nodes:
      next: {set: {values: {n: n + 1}}}
      more: {router: {cases: [{port: again, when: n < 3}]}}
      ask: {approval: {message: "Keep {{ n }}?"}}
    edges: [START -> next -> more.again -> next, next -> ask]
  steps:
    - {run: {}, approvals: [{message: "Keep 1?"}, {message: "Keep 2?"}, {message: "Keep 3?"}]}

- name: a rejection sends the draft back before the branches meet, and the last translation counts
  workflow:
    branches: independent
    state: {draft: {type: integer}, german: {type: string}}
    marks: [publish]
    nodes:
      write: {set: {values: {draft: draft + 1}}}
      translate: {set: {values: {german: "'Entwurf %d' % draft"}}}
      legal: {approval: {message: "Draft {{ draft }}?"}}
      editor: {approval: {message: "{{ german }}?"}}
    edges:
      - START -> write -> translate -> editor.approved -> publish
      - write -> legal.approved -> editor.rejected -> write
      - legal.rejected -> write
  steps:
    - {run: {}, approvals: [{node: legal}]}
    - {answer: {node: legal, choice: rejected}, approvals: [{message: "Draft 2?"}]}
    - {answer: {node: legal, choice: approved}, approvals: [{message: "Entwurf 2?"}]}
    - {answer: {node: editor, choice: approved}, output: {german: Entwurf 2, log: [publish]}}

- name: branches meet inside a loop that only one of them repeats
  workflow:
    branches: independent
    marks: [research, outline, write]
    nodes: {check: {router: {cases: [{port: again, when: "log.count('write') < 2"}]}}}
    edges: [START -> research -> write, START -> outline -> write -> check.again -> research]
  steps:
    - {run: {}, output: {log: [outline, research, write, research, write]}}

- name: an edit on one branch asks the other branch's approval again
  workflow:
    branches: independent
    state: {amount: {type: integer, default: 100}}
    nodes:
      legal: {approval: {message: "{{ amount }}?"}}
      note: {set: {values: {log: "[amount]"}}}
      money: {approval: {message: "Budget?", edit: [amount]}}
      both: {join: {require: all}}
    marks: [look]
    edges: [START -> legal.approved -> note -> both, START -> look -> money.approved -> both]
  steps:
    - {run: {}, approvals: [{node: legal}, {node: money}]}
    - {answer: {node: legal, choice: approved}, approvals: [{node: money}]}
    - {answer: {node: money, choice: approved, values: {amount: 900}}, approvals: [{message: "900?"}]}
    - {answer: {node: legal, choice: approved}, output: {amount: 900, log: [look, 900]}}

- name: a failure stops the other branch, and a resume repeats nothing that had finished
  stub: {/pay: [{json: 1}], /flaky: [{status: 500}, {json: 1}]}
  workflow:
    branches: independent
    marks: [after]
    nodes:
      pay: {http: {url: "$STUB/pay", method: POST}}
      ask: {approval: {message: "Go?"}}
      gate: {approval: {message: "Call?"}}
      flaky: {http: {url: "$STUB/flaky"}}
      both: {join: {require: all}}
    edges: [START -> pay -> ask.approved -> both -> after, START -> gate.approved -> flaky -> both]
  steps:
    - {run: {}, approvals: [{node: ask}, {node: gate}]}
    - {answer: {node: gate, choice: approved}, error: {node: flaky}}
    - {resume: {}, approvals: [{node: ask}], calls: {/pay: 1, /flaky: 2}}
    - {answer: {node: ask, choice: approved}, output: {log: [after]}, calls: {/pay: 1}}

- name: a consent from an earlier pass doesn't count once the same approval is refused
  workflow:
    state: {amount: {type: integer}}
    marks: [pay, stop]
    nodes:
      raise_it: {set: {values: {amount: amount + 100}}}
      legal: {approval: {message: "{{ amount }}?"}}
      money: {approval: {message: "{{ amount }}?"}}
      both: {join: {require: all}}
    edges:
      - START -> raise_it -> legal.approved -> both -> pay
      - raise_it -> money.approved -> both.incomplete -> stop
      - money.rejected -> raise_it
  steps:
    - {run: {}, approvals: [{node: legal}, {node: money}]}
    - {answer: {node: legal, choice: approved}, approvals: [{node: money}]}
    - {answer: {node: money, choice: rejected}, approvals: [{message: "200?"}, {message: "200?"}]}
    - {answer: {node: legal, choice: rejected}, approvals: [{node: money}]}
    - {answer: {node: money, choice: approved}, output: {log: [stop]}}

- name: an edit asks the first of two approvals in a row again
  workflow:
    branches: independent
    state: {amount: {type: integer, default: 100}}
    nodes:
      lead: {approval: {message: "{{ amount }}?"}}
      director: {approval: {message: "{{ amount }}?"}}
      money: {approval: {message: "Budget?", edit: [amount]}}
      both: {join: {require: all}}
    edges: [START -> lead.approved -> director.approved -> both, START -> money.approved -> both]
  steps:
    - {run: {}, approvals: [{node: lead}, {node: money}]}
    - {answer: {node: lead, choice: approved}, approvals: [{node: money}]}
    - {answer: {node: money, choice: approved, values: {amount: 900}}, approvals: [{node: lead, message: "900?"}]}

- name: passes that count on a side branch would lose a count, so they conflict
  workflow:
    branches: independent
    state: {n: {type: integer}, sent: {type: integer}}
    nodes:
      poll: {set: {values: {n: n + 1}}}
      more: {router: {cases: [{port: again, when: n < 3}]}}
      notify: {set: {values: {sent: sent + 1}}}
    edges: [START -> poll -> more.again -> poll, poll -> notify]
  steps:
    - {run: {}, error: {code: write-conflict, node: notify}}

- name: a pause on one branch restarts the count of steps for both
  workflow:
    max_steps: 9
    state: {n: {type: integer}}
    nodes:
      tick: {set: {values: {n: n + 1}}}
      ask: {approval: {message: "Go?"}}
      work: {set: {values: {}}}
      both: {join: {}}
      more: {router: {cases: [{port: again, when: n < 3}]}}
    edges: [START -> tick -> ask.approved -> both -> more.again -> tick, tick -> work -> both]
  steps:
    - {run: {}, approvals: [{node: ask}]}
    - {answer: {node: ask, choice: approved}, approvals: [{node: ask}]}
    - {answer: {node: ask, choice: approved}, approvals: [{node: ask}]}
    - {answer: {node: ask, choice: approved}, output: {n: 3}}

- name: a thread keeps what the branches of a cancelled run had written
  workflow:
    marks: [audit, reply]
    nodes: {ask: {approval: {message: "Go?"}}}
    edges: [START -> audit, START -> reply -> ask]
  steps:
    - {run: {}, thread: kept, approvals: [{node: ask}]}
    - {cancel: {}, status: cancelled}
    - {run: {}, thread: kept, approvals: [{node: ask}]}
    - {answer: {node: ask, choice: approved}, output: {log: [audit, reply, audit, reply]}}

- name: a breakpoint doesn't keep an answer from another branch
  workflow:
    branches: independent
    marks: [held, after]
    nodes: {ask: {approval: {message: "Go?"}}}
    edges: [START -> held, START -> ask.approved -> after]
  steps:
    - {run: {}, pause_before: [held], status: paused, approvals: [{node: ask}]}
    - {answer: {node: ask, choice: approved}, status: paused, finished: {after: 1, held: 0}}
    - {resume: {}, output: {log: [after, held]}}

- name: a side branch may rework what it has written in the same pass
  workflow:
    branches: independent
    state: {n: {type: integer}, text: {type: string}, size: {type: integer}}
    nodes:
      write: {set: {values: {n: n + 1}}}
      more: {router: {cases: [{port: again, when: n < 3}]}}
      translate: {set: {values: {text: "'a' * n"}}, then: {size: len(text)}}
      polish: {set: {values: {text: text.upper()}}}
    edges: [START -> write -> more.again -> write, write -> translate -> polish]
  steps:
    - check: []
    - {run: {}, output: {text: AAA, size: 3}}
