# The sandbox stands in for the real server. The other files of this module are the production ones.

terraform {
  required_providers {
    sandbox = { source = "sutler.invalid/demo/sandbox", version = "1.0.0" }
  }
}

resource "sandbox_quota" "this" {
  name   = local.namespace
  hard   = local.hard
  groups = var.team_groups[var.team]
}

locals {
  created = {
    namespace   = sandbox_quota.this.name
    cluster_url = sandbox_quota.this.endpoint
  }
}
