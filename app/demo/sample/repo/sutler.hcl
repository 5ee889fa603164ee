# Sutler reads this file from the main branch. Groups are those of your identity provider.

reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
auditors { groups = ["platform-auditors"] }

contact = "#platform-help in the company chat"

# The policies in policies/ judge every plan. These people may set a denial aside, for one plan and with a reason.
policy {
  waivers { groups = ["platform-admins"] }
}

# team_groups says who may work in a team's namespaces, and team_principals who may read and write its buckets.

# Search ranking
team "alpha" {
  groups = ["ml-alpha"]

  values { team_groups = ["ml-alpha"] }
  values_in "dev" { team_principals = ["arn:aws:iam::000000000000:role/ml-alpha-dev"] }
  values_in "prod" { team_principals = ["arn:aws:iam::000000000000:role/ml-alpha-prod"] }
}

# Speech recognition
team "beta" {
  groups = ["ml-beta"]

  values { team_groups = ["ml-beta"] }
  values_in "dev" { team_principals = ["arn:aws:iam::000000000000:role/ml-beta-dev"] }
  values_in "prod" { team_principals = ["arn:aws:iam::000000000000:role/ml-beta-prod"] }
}

# Computer vision
team "gamma" {
  groups = ["ml-gamma"]
  leads { groups = ["ml-gamma-leads"] }

  values { team_groups = ["ml-gamma"] }
  values_in "dev" { team_principals = ["arn:aws:iam::000000000000:role/ml-gamma-dev"] }
  values_in "prod" { team_principals = ["arn:aws:iam::000000000000:role/ml-gamma-prod"] }
}

environment "dev" {
  approvals = 1
  apply     = "auto"

  capacity "gpus" {
    kind  = "quota"
    field = "gpus"
    total = 64
  }

  price "quota" {
    field   = "gpus"
    monthly = 900
  }
  price "bucket" { monthly = 25 }
  price "dns" { monthly = 1 }
  price "database" { monthly = 30 }
}

environment "prod" {
  approvals = 2
  apply     = "manual" # a reviewer presses Apply after the last approval

  # Team gamma's lead approves its requests before the reviewers do.
  require "lead" {
    team_leads = true
    first      = true
    teams      = ["gamma"]
  }

  capacity "gpus" {
    kind  = "quota"
    field = "gpus"
    total = 16
  }

  price "quota" {
    field   = "gpus"
    monthly = 1500
  }
  price "bucket" { monthly = 40 }
  price "dns" { monthly = 1 }
  price "database" { monthly = 60 }

  delete {
    ticket = true     # a request to delete has to name one
    grace  = "7 days" # from that request to the deletion; its team can cancel meanwhile
  }
}

# A kind is a root module. Its variables become the form.
kind "bucket" { module = "modules/s3-bucket" }
kind "quota" { module = "modules/k8s-quota" }
kind "dns" { module = "modules/dns-record" }
kind "database" { module = "modules/postgres-database" }
kind "secret" { module = "modules/k8s-secret" }

# A bundle is several resources with one form and one review. Each is named <the bundle's name>-<part>.
bundle "ml-project" {
  label       = "ML project"
  description = "A bucket, a GPU namespace with your token in it, a database for MLflow, and a DNS name."
  usage       = "bundles/ml-project.md.tmpl"

  part "data" {
    kind  = "bucket"
    label = "Bucket"
  }

  part "gpus" {
    kind     = "quota"
    label    = "GPU namespace"
    defaults = { gpus = 1, memory = "64Gi" }
  }

  part "token" {
    kind     = "secret"
    label    = "Token"
    values   = { namespace = part.gpus.outputs.namespace }
    defaults = { key = "HF_TOKEN" }
  }

  part "db" {
    kind  = "database"
    label = "Database"
  }

  part "www" {
    kind  = "dns"
    label = "DNS name"
    name  = bundle.name
  }
}
