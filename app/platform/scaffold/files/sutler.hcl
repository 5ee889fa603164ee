# Sutler reads this file from the main branch. Groups are those of your identity provider.

reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
auditors { groups = ["platform-auditors"] }

# Someone with no team is told to ask:
# contact = "#platform-help in the company chat"

# The policies in policies/ judge every plan. These people may set a denial aside, for one plan and with a reason.
policy {
  waivers { groups = ["platform-admins"] }
}

team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }

environment "dev" {
  approvals = 1
  apply     = "auto"

  capacity "gpus" {
    kind  = "quota"
    field = "gpus"
    total = 64 # what your cluster has
    # per_team = 32
  }

  # New DNS records need no review, if policy is clean and the plan does nothing else:
  # auto_approve "new-dns" {
  #   kind    = "dns"
  #   actions = ["create"]
  #   bound "type" { allowed = ["A", "AAAA"] }
  #   bound "ttl" { max = 3600 }
  # }

  # With prices, forms and reviews show an estimate for a month:
  # price "quota" {
  #   field   = "gpus"
  #   monthly = 1500
  # }
}

environment "prod" {
  approvals = 2
  apply     = "manual" # a reviewer presses Apply after the last approval

  delete {
    ticket = true     # a request to delete has to name one
    grace  = "7 days" # from that request to the deletion; its team can cancel meanwhile
    # allow = false   # no deletions at all
  }

  # To approve or apply. The identity provider has to honour max_age; Gitea, Dex and Google do not.
  sign_in {
    max_age = "1h"
    # acr   = ["mfa"] # your provider's name for a sign-in with a second factor
  }
}

# A kind is a root module. Its variables become the form.
kind "bucket" {
  module = "modules/s3-bucket"
  # credentials_hint = "Run: aws sso login --profile ml" # shown above the usage notes
}

kind "quota" { module = "modules/k8s-quota" }
kind "dns" { module = "modules/dns-record" }
