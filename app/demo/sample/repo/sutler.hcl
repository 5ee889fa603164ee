# Sutler reads this file from the main branch. Groups are those of your identity provider.

reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }
auditors { groups = ["platform-auditors"] }

contact = "#platform-help in the company chat"

# The policies in policies/ judge every plan. These people may set a denial aside, for one plan and with a reason.
policy {
  waivers { groups = ["platform-admins"] }
}

team "alpha" { groups = ["ml-alpha"] } # search ranking
team "beta" { groups = ["ml-beta"] }   # speech recognition
team "gamma" { groups = ["ml-gamma"] } # computer vision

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
}

environment "prod" {
  approvals = 2
  apply     = "manual" # a reviewer presses Apply after the last approval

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

  delete {
    ticket = true     # a request to delete has to name one
    grace  = "7 days" # from that request to the deletion; its team can cancel meanwhile
  }
}

# A kind is a root module. Its variables become the form.
kind "bucket" { module = "modules/s3-bucket" }
kind "quota" { module = "modules/k8s-quota" }
kind "dns" { module = "modules/dns-record" }
