project = "research"
