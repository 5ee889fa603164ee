terraform {
  required_version = ">= 1.10"

  required_providers {
    postgresql = { source = "registry.terraform.io/cyrilgdn/postgresql", version = "1.26.0" }
    random     = { source = "registry.terraform.io/hashicorp/random", version = "3.9.0" }
  }
}

# The password comes from the environment: PGPASSWORD.
provider "postgresql" {
  host      = var.host
  port      = var.port
  sslmode   = var.sslmode
  username  = var.admin_role
  database  = "postgres"
  superuser = false
}

# Each rotation adds one of these, and the last one is used. Replacing a single one would count as a destroy, which needs a
# typed confirmation and, in some environments, a ticket.
resource "random_password" "seed" {
  count = var.rotation + 1

  length  = 32
  special = false
}

locals {
  # The password also depends on the team, so a team that gives the database away can no longer sign in.
  # Hexadecimal digits need no quoting in a URL or a shell.
  password = substr(sha256("${var.team} ${random_password.seed[var.rotation].result}"), 0, 32)
}

resource "postgresql_role" "team" {
  name             = local.database
  login            = true
  password         = local.password
  connection_limit = var.connections

  # The role owns only its database, which is deleted first.
  skip_reassign_owned = true
}

# Only a member of the team's role can manage a database that the role owns.
resource "postgresql_grant_role" "admin" {
  role       = var.admin_role
  grant_role = postgresql_role.team.name
}

resource "postgresql_database" "this" {
  name     = local.database
  owner    = postgresql_grant_role.admin.grant_role
  encoding = "UTF8"
}

# By default, PostgreSQL lets every role connect to a new database.
resource "postgresql_grant" "nobody_else" {
  database    = postgresql_database.this.name
  role        = "public"
  object_type = "database"
  privileges  = []
}

# This guards the data. A deletion begins with this schema, and PostgreSQL refuses to drop it while it holds anything.
resource "postgresql_schema" "public" {
  database     = postgresql_database.this.name
  name         = "public"
  owner        = postgresql_role.team.name
  drop_cascade = false

  depends_on = [postgresql_grant.nobody_else]
}

locals {
  created = {
    database = postgresql_database.this.name
    username = postgresql_role.team.name
    password = local.password
    host     = var.host
    port     = var.port
    sslmode  = var.sslmode
  }
}
