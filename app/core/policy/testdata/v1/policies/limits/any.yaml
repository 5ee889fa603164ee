changes: 3
