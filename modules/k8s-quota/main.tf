terraform {
  required_version = ">= 1.10"

  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes", version = "3.1.0" }
  }
}

# Credentials come from the environment: KUBE_CONFIG_PATH (not KUBECONFIG), or KUBE_HOST and KUBE_TOKEN.
provider "kubernetes" {}

resource "kubernetes_namespace_v1" "this" {
  metadata {
    name = local.namespace
    labels = {
      "app.kubernetes.io/managed-by" = "sutler"
      team                           = var.team
      environment                    = var.environment

      # Without this, the right to create pods is the right to take over a node.
      "pod-security.kubernetes.io/enforce" = "baseline"
    }
  }
}

resource "kubernetes_resource_quota_v1" "this" {
  metadata {
    name      = "team"
    namespace = kubernetes_namespace_v1.this.metadata[0].name
  }
  spec {
    hard = local.hard
  }
}

# Under a quota, a pod that names no requests is refused. These defaults let it in.
resource "kubernetes_limit_range_v1" "defaults" {
  metadata {
    name      = "defaults"
    namespace = kubernetes_namespace_v1.this.metadata[0].name
  }
  spec {
    limit {
      type            = "Container"
      default_request = { cpu = "100m", memory = "128Mi" }
    }
  }
}

resource "kubernetes_role_binding_v1" "team" {
  metadata {
    name      = "team"
    namespace = kubernetes_namespace_v1.this.metadata[0].name
  }

  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = var.cluster_role
  }

  dynamic "subject" {
    for_each = var.team_groups[var.team]
    content {
      api_group = "rbac.authorization.k8s.io"
      kind      = "Group"
      name      = subject.value
    }
  }

  # The team gets in only once the quota holds.
  depends_on = [kubernetes_resource_quota_v1.this]
}

locals {
  created = {
    namespace   = kubernetes_namespace_v1.this.metadata[0].name
    cluster_url = var.cluster_url
  }
}
