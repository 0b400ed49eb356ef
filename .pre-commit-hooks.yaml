- id: meditate
  name: meditate
  description: Report duplicates, contradictions and drift in the agents' memory.
  entry: meditate scan
  language: python
  pass_filenames: false
  files: (^|/)(\.shadow/|\.opencastle/|memory/|agent-memory/|(MEMORY|CLAUDE|AGENTS|copilot-instructions)\.md$)
