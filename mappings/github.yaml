version: 1
tools: {}
