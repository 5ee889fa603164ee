reviewers { groups = ["platform"] }
admins { groups = ["platform-admins"] }

team "alpha" { groups = ["ml-alpha"] }
team "beta" { groups = ["ml-beta"] }

environment "dev" {}
environment "prod" {}

kind "service" { module = "modules/service" }
kind "alias" { module = "modules/alias" }
kind "hop" { module = "modules/hop" }
