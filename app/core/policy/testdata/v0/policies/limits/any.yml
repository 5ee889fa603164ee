pattern: "open$"
