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

kind "note" { module = "modules/note" }
