field "next" {
  reference {
    kind   = "hop"
    output = "label"
  }
}

field "service" {
  reference {
    kind   = "service"
    output = "host"
    teams  = "any"
  }
}
