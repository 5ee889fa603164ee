# Who may work in each team's namespaces: groups as the cluster knows them.
team_groups = {
  alpha = ["ml-alpha"]
  beta  = ["ml-beta"]
  gamma = ["ml-gamma"]
}
