terraform {
  required_version = ">= 1.10"

  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes", version = "3.1.0" }
  }
}

# Credentials come from the environment: KUBE_CONFIG_PATH (not KUBECONFIG), or KUBE_HOST and KUBE_TOKEN.
provider "kubernetes" {}

data "kubernetes_namespace_v1" "this" {
  metadata {
    name = var.namespace
  }
}

locals {
  # A bundle plans the Secret before its namespace exists. Sutler plans again just before the apply, and the namespace exists then.
  namespace_exists = try(length(data.kubernetes_namespace_v1.this.metadata[0].uid) > 0, false)
  namespace_team   = try(data.kubernetes_namespace_v1.this.metadata[0].labels.team, null)
}

resource "kubernetes_secret_v1" "this" {
  metadata {
    name      = var.name
    namespace = var.namespace
    labels = {
      "app.kubernetes.io/managed-by" = "sutler"
      team                           = var.team
      environment                    = var.environment
    }
  }

  data = { (var.key) = var.value }

  # The form offers only the team's namespaces. This also holds for a file that someone has written by hand.
  lifecycle {
    precondition {
      condition     = !local.namespace_exists || local.namespace_team == var.team
      error_message = "The namespace does not have the label team=${var.team}. Choose one of your team's own namespaces."
    }
  }
}

locals {
  created = {
    secret_name = kubernetes_secret_v1.this.metadata[0].name
    cluster_url = var.cluster_url
  }
}
