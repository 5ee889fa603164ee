# The address of the cluster's API server, for the usage notes and the health check.
# cluster_url = "https://kubernetes.example.com"
