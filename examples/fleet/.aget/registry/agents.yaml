metadata:
  active_agents: 3

agents:
  - name: researcher
    path: agents/researcher
    version: 3.10
    status: active
  - name: reviewer
    path: agents/reviewer
    status: active
  - name: bookkeeper
    path: agents/bookkeeper
    status: active
  - name: translator
    path: agents/translator
    status: archived
