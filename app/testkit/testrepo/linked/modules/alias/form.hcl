field "points_to" {
  reference {
    kind   = "service"
    output = "host"
    teams  = "any"
  }
}
