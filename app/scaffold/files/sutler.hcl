# Sutler reads this file from the main branch. Groups are those of your identity provider.

reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }

team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }

environment "dev" {
  approvals = 1
  apply     = "auto"
}

environment "prod" {
  approvals = 2
  apply     = "manual" # a reviewer presses Apply after the last approval
}

# A kind is a root module. Its variables become the form.
kind "bucket" { module = "modules/s3-bucket" }
kind "quota" { module = "modules/k8s-quota" }
kind "dns" { module = "modules/dns-record" }
