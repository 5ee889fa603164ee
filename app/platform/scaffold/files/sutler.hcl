# Sutler reads this file from the main branch. Run `sutler check` after you change it.
#
# Replace every group below with a group from your identity provider, spelled exactly as the provider sends it.
# Your profile page in Sutler lists your groups. Gitea's look like "organization:team".

# Reviewers approve requests. Admins see everything and operate Sutler. Auditors see everything and change nothing.
reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
auditors { groups = ["platform-auditors"] }

# Sutler shows this contact to people who are in no team:
# contact = "#platform-help in the company chat"

# Every plan is checked against the policies in policies/.
# These people may waive a denial. A waiver needs a reason, and is valid for one plan.
policy {
  waivers { groups = ["platform-admins"] }
}

# The members of a team request resources, which then belong to the team.
team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }

environment "dev" {
  approvals = 1
  apply     = "auto" # apply as soon as the request is approved

  # Sutler adds up the GPUs in all quotas, and refuses a request that would exceed the total.
  capacity "gpus" {
    kind  = "quota"
    field = "gpus"
    total = 64 # how many GPUs your cluster has
    # per_team = 32
  }

  # To approve new DNS records without a reviewer, if they pass the policies and the plan does nothing else:
  # auto_approve "new-dns" {
  #   kind    = "dns"
  #   actions = ["create"]
  #   bound "type" { allowed = ["A", "AAAA"] }
  #   bound "ttl" { max = 3600 }
  # }

  # To show an estimated monthly cost on forms and in reviews:
  # price "quota" {
  #   field   = "gpus"
  #   monthly = 1500
  # }
}

environment "prod" {
  approvals = 2
  apply     = "manual" # a reviewer presses Apply after the last approval

  delete {
    ticket = true     # a request to delete must name a ticket
    grace  = "7 days" # the deletion waits this long after the request, and the team can cancel it meanwhile
    # allow = false   # forbids all deletions
  }

  # To approve or apply here, a reviewer must have signed in within the last hour.
  # Remove this block if people sign in with Gitea, Dex or Google. They do not support it, so nobody could approve.
  sign_in {
    max_age = "1h"
    # acr   = ["mfa"] # your provider's name for a sign-in with a second factor
  }
}

# A kind is a type of resource that people can request. It is a Terraform root module, whose variables become the form.
# Remove the kinds that you do not want to offer.
kind "bucket" {
  module = "modules/s3-bucket"
  # credentials_hint = "Run: aws sso login --profile ml" # shown above the usage notes
}

kind "quota" { module = "modules/k8s-quota" }
kind "dns" { module = "modules/dns-record" }
