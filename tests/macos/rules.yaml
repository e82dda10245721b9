version: 1
input: {subsystem: com.example.spwatch}
rules:
  catch: {from: stall, at: begin, sample: 2s}
  length: {from: stall, fail: 'outcome != "done" OR NOT duration BETWEEN {5.9s, 9s}'}
stacks:
  spin: {thread: main, frames: [spin_for_seconds]}
