title       = "Kubernetes quota"
description = "A namespace of your own, with CPU, memory and GPUs set aside for it."
icon        = "compute"

platform = ["team_groups", "cluster_role", "cluster_url", "max_gpus"]

# Environments may sit on different clusters, but the name holds the environment anyway.
unique "namespace" {
  name = local.namespace
}

field "name" {
  placeholder = "training"
}

field "cpu" {
  label = "CPU"
  unit  = "cores"
  help  = "What all your pods may request together."
  tidy  = replace(value, "/\\s*(?i:cores?|cpus?)?\\s*$|^\\s+/", "")
}

field "memory" {
  label = "Memory"
  help  = "With its unit: Mi, Gi or Ti."
  tidy  = try(join("", [for part in regex("^\\s*([0-9]+)\\s*([mgt]i)b?\\s*$", lower(value)) : title(part)]), value)
}

field "gpus" {
  label = "GPUs"
  help  = "How many your pods may hold at once."
}
