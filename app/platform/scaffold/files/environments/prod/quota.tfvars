# The address of the cluster's API server, for the usage notes and the health check.
# cluster_url = "https://kubernetes.example.com"

# Who may work in a team's namespaces is set in the team's block in sutler.hcl.
